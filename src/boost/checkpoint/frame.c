/* Writes and checks the frame round a checkpoint's sections. */
#include "boost/checkpoint/frame.h"

#include "base/digest.h"

static const char magic[8] = "GBTCHECK";

/* Gives the number of sections. */
static int64_t take_header(byte_reader *in) {
    const char *start = take_items(in, 1, sizeof magic);
    in->failed |= !start || memcmp(start, magic, sizeof magic) != 0;
    return take_count(in, sizeof(int64_t));
}

static byte_reader take_section(byte_reader *in) {
    const int64_t size = take_count(in, 1);
    const char *start = take_items(in, size, 1);
    return start ? (byte_reader){start, start + size, false} : (byte_reader){in->at, in->at, true};
}

static size_t size_of(byte_reader section) {
    return (size_t)(section.end - section.at);
}

bool checkpoint_is_whole(const char *bytes, int64_t size) {
    byte_reader in = {bytes, bytes + size, false};
    uint64_t digest = 0;
    for (int64_t left = take_header(&in); left > 0 && !in.failed; left--) {
        const byte_reader section = take_section(&in);
        digest = digest_bytes(digest, section.at, size_of(section));
    }
    const uint64_t stored = (uint64_t)take_number(&in, INT64_MIN, INT64_MAX);
    return !in.failed && in.at == in.end && stored == digest;
}

void checkpoint_sections(const char *bytes, int64_t size, byte_reader *sections, int32_t count) {
    byte_reader in = {bytes, bytes + size, false};
    const int64_t present = take_header(&in);
    for (int32_t s = 0; s < count; s++) {
        in.failed |= s >= present;
        sections[s] = take_section(&in);
    }
}

gbt_status checkpoint_write(output_file *file, const byte_reader *sections, int64_t count) {
    uint64_t digest = 0;
    TRY(output_file_write(file, magic, sizeof magic));
    TRY(output_file_write(file, &count, sizeof count));
    for (const byte_reader *section = sections; section < sections + count; section++) {
        const uint64_t size = size_of(*section);
        TRY(output_file_write(file, &size, sizeof size));
        TRY(output_file_write(file, section->at, size));
        digest = digest_bytes(digest, section->at, size);
    }
    TRY(output_file_write(file, &digest, sizeof digest));
    return output_file_commit(file);
}
