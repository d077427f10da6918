/* The commands that the program adds to the library's messages. */
#include "cli/program.h"

static const struct {
    int status;
    const char *line, *message;
} hints[] = {
    {2, "$GBT train d.csv qqqqqq=1", "key 'qqqqqq'; `gbt help parameters` lists them all\n"},
    {2, "$GBT train d.csv etta=1", "key 'etta'; did you mean 'eta'?\n"},
    {1, "$GBT train d.csv && sed -i s/reg:squarederror/odd/ model.json && $GBT dump",
     "odd isn't implemented; `gbt help objective` lists those that are\n"},
    {1, GBT_SIMULATED " train d.csv device=cuda:9", "0 to 3; `gbt doctor` lists them, and CUDA_"},
    {1, "$GBT bin d.csv cache_out=c && truncate -s -1 c && $GBT train c",
     "damaged; make it again with `gbt bin`\n"},
    {2, "$GBT bin d.csv cache_out=c && $GBT train c label_column=1",
     "make the cache again with `gbt bin`\n"},
    {2,
     "$GBT bin d.csv cache_out=c objective=multi:softprob && $GBT train c objective=count:poisson",
     "make the cache again with `gbt bin ... objective=count:poisson`\n"},
};

START_TEST(a_message_names_the_command_that_helps) {
    write_data();
    shell(hints[_i].status, hints[_i].line);
    ASSERT_CONTAINS(err, hints[_i].message);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_message_names_the_command_that_helps, 0,
                        sizeof hints / sizeof *hints);
}
