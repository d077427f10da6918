/* Knows files by their first bytes, and the formats of rows by their first lines. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/source/input.h"
#include "io/source/plain_number.h"

#define SAVE_AS_CSV "save it as CSV"
#define UNPICKLE "load it in Python, and call save_model"
#define USE_THE_MODEL "use the saved model instead"

/* The first that matches counts. */
static const struct {
    const char *start;
    file_signature meaning;
} signatures[] = {
    {"\x1F\x8B", {FILE_GZIP, "compressed with gzip", NULL, "unpack it with gzip -d"}},
    {"\x28\xB5\x2F\xFD", {FILE_ZSTD, "compressed with zstd", NULL, "unpack it with zstd -d"}},
    {CACHE_MAGIC,
     {FILE_CACHE, "a binned cache", "give its own path alone, uncompressed and without a suffix",
      NULL}},
    {"{\"", {FILE_JSON, "JSON", "save rows as CSV, and give a model as model_in", NULL}},
    {"[{\"", {FILE_JSON, "JSON", SAVE_AS_CSV, NULL}},
    {"\xFD\x37\x7A\x58",
     {FILE_FOREIGN, "compressed with xz", "unpack it with xz -d", "unpack it with xz -d"}},
    {"BZh91AY&SY",
     {FILE_FOREIGN, "compressed with bzip2", "unpack it with bzip2 -d", "unpack it with bzip2 -d"}},
    {"PK\x03\x04",
     {FILE_FOREIGN, "a zip archive or a workbook", "unpack it, or " SAVE_AS_CSV, "unpack it"}},
    {"PAR1\x15", {FILE_FOREIGN, "Parquet", SAVE_AS_CSV, NULL}},
    {"\xD0\xCF\x11\xE0", {FILE_FOREIGN, "a workbook", SAVE_AS_CSV, NULL}},
    {"\x93NUMPY", {FILE_FOREIGN, "a NumPy array", SAVE_AS_CSV, NULL}},
    {"\x01\xAB\xFF\xFF",
     {FILE_FOREIGN, "a binary DMatrix of XGBoost", "use the text that it was made from", NULL}},
    {"\xFF\xFE",
     {FILE_FOREIGN, "UTF-16", "add encoding=utf-16, or save it as UTF-8", "save it as UTF-8"}},
    {"\xFE\xFF",
     {FILE_FOREIGN, "UTF-16", "add encoding=utf-16, or save it as UTF-8", "save it as UTF-8"}},
    {"\xC3\xAF\xC2\xBB\xC2\xBF",
     {FILE_FOREIGN, "UTF-8 with a byte-order mark, read in another encoding", "leave encoding= out",
      NULL}},
    {"\x80\x02", {FILE_FOREIGN, "a Python pickle", SAVE_AS_CSV, UNPICKLE}},
    {"\x80\x03", {FILE_FOREIGN, "a Python pickle", SAVE_AS_CSV, UNPICKLE}},
    {"\x80\x04", {FILE_FOREIGN, "a Python pickle", SAVE_AS_CSV, UNPICKLE}},
    {"\x80\x05", {FILE_FOREIGN, "a Python pickle", SAVE_AS_CSV, UNPICKLE}},
    {"version https://git-lfs",
     {FILE_FOREIGN, "a Git LFS pointer", "fetch the data with git lfs pull",
      "fetch the model with git lfs pull"}},
    /* Rows could begin like these. */
    {"BZh", {FILE_UNKNOWN, "compressed with bzip2", NULL, "unpack it with bzip2 -d"}},
    {"tree\n", {FILE_UNKNOWN, "a LightGBM model", NULL, "gbt reads its own and XGBoost's"}},
    {"booster[", {FILE_UNKNOWN, "a dump, which lacks part of the model", NULL, USE_THE_MODEL}},
    {"[\n  {", {FILE_UNKNOWN, "a dump, which lacks part of the model", NULL, USE_THE_MODEL}},
};

static bool has_at(span text, size_t offset, const char *bytes, size_t length) {
    return span_length(text) >= offset + length && memcmp(text.begin + offset, bytes, length) == 0;
}

file_signature signature_of(span first) {
    enum { TAR_MARK = 256 };
    if (has_at(first, 1, "\x2A\x4D\x18", 3) && *first.begin >> 4 == 5) /* a frame that zstd skips */
        return signatures[1].meaning;
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (has_at(first, 0, signatures[i].start, strlen(signatures[i].start)))
            return signatures[i].meaning;
    if (has_at(first, TAR_MARK, "\0ustar", sizeof "ustar"))
        return (file_signature){FILE_FOREIGN, "a tar archive",
                                "unpack it with tar -xf, and give the file or its folder",
                                "unpack it with tar -xf"};
    return (file_signature){FILE_UNKNOWN};
}

file_signature signature_of_file(const char *path) {
    struct stat facts;
    const bool regular = stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    const int descriptor = regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return (file_signature){FILE_UNKNOWN};
    char first[SIGNATURE_BYTES];
    const int64_t length = read(descriptor, first, sizeof first);
    (void)close(descriptor);
    return signature_of((span){first, first + max_i64(length, 0)});
}

static bool starts_a_pair(span word) {
    span key = span_take(&word, ':');
    return key.end < word.end && (span_whole_number(key) >= 0 || span_is_word(key, "qid"));
}

input_format format_of(span head) {
    enum { VOTERS = 32 };
    int votes = 0;
    for (int voters = 0; head.begin < head.end && voters < VOTERS;) {
        span line = span_take_line(&head);
        const char *at = line.begin;
        span first = take_word(&at), second = take_word(&at), third = take_word(&at);
        bool separated = false;
        for (const char *c = first.begin; c < at; c++)
            separated |= *c == ',' || *c == ';';
        if (!separated && second.begin == second.end)
            continue; /* blank, a comment or a lone label: either format has those */
        bool pairs = starts_a_pair(second) &&
                     (third.begin == third.end || third.begin[-1] == ' ' || starts_a_pair(third));
        /* Before two pairs, commas are libsvm's faults: several labels, or decimal commas. */
        bool plainly =
            strspn(first.begin, "0123456789+-.,:") >= span_length(first) && starts_a_pair(third);
        votes += pairs && (!separated || plainly) ? 1 : -1;
        voters++;
    }
    return votes > 0 ? FORMAT_LIBSVM : votes < 0 ? FORMAT_CSV : FORMAT_AUTO;
}
