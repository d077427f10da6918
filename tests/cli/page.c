/* report=FILE.html. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/program.h"

static char *page;

/* Runs gbt, and reads its page, which must stand alone and hold only numbers in its drawings. */
static void run(const char *words) {
    char line[512];
    snprintf(line, sizeof line, "%s report=r.HTML", words);
    gbt(0, line);
    free(page);
    page = read_text("r.HTML", NULL);
    ck_assert(strncmp(page, "<!DOCTYPE html>", 15) == 0 && count(page, "</html>\n") == 1);
    const char *const banned[] = {"<script", "src=", "href=", "url(",
                                  "nan%",    "inf%", " nan",  "Lnan"};
    for (size_t i = 0; i < sizeof banned / sizeof *banned; i++)
        ck_assert_msg(count(page, banned[i]) == 0, "the page has %s", banned[i]);
}

#define HAS(part) ck_assert_msg(count(page, part) > 0, "the page lacks %s", part)

START_TEST(the_curve_and_its_best_round_are_where_the_scores_put_them) {
    write_data();
    write_text("v.csv", "y,a\n0.5,1\n");
    run("train d.csv eval[v]=v.csv eta=0.5 lambda=0 early_stopping_rounds=1");
    /* The scores are 0.5, 0 and 0.25, on an axis from 0 to 0.5. */
    HAS("<path d=\"M0.00 0.00L50.00 100.00L100.00 50.00\"/>");
    HAS("<circle cx=\"50.00%\" cy=\"100.00%\"");
    HAS("<line class=\"best\" x1=\"50.00%\"");
    HAS(">best round 1<");
    HAS("<bdi>a</bdi><td><div class=\"bar\" style=\"width:100.0%\"></div><td class=\"n\">100.0%");
    HAS("<bdi>eta</bdi><td><bdi>0.5</bdi>");
    HAS("<bdi>max_depth</bdi><td><bdi>6</bdi>");
    HAS("<bdi>huber_slope</bdi><td><bdi>1</bdi>");
    HAS("<td>Boosting");
    run("train d.csv model_in=model.json model_out=m.json eval_train=1 num_round=2");
    HAS("x=\"0.00%\" y=\"100%\" dy=\"18\" text-anchor=\"middle\">2<");
    ck_assert_int_eq(count(page, "<line class=\"best\""), 0);
    HAS("<bdi>huber_slope</bdi><td><bdi>as in model_in</bdi>");
    HAS("<bdi>eta</bdi><td><bdi>0.3</bdi>");
}
END_TEST

START_TEST(the_best_score_names_its_set_and_metric) {
    write_data();
    write_text("c.conf", "data = d.csv\neval[t] = t.csv\neval[d] = d.csv\neval_train = 1\neta = 0\n"
                         "eval_metric = mae,rmse\nearly_stopping_rounds = 1\nbase_score = 1\n");
    run("train c.conf");
    HAS("Best <bdi>d</bdi>-<bdi>rmse</bdi><dd>2.23607<");
    run("train c.conf early_stopping_set=t early_stopping_metric=mae");
    HAS("Best <bdi>t</bdi>-<bdi>mae</bdi><dd>1<");
    run("cv c.conf nfold=2 early_stopping_set=t early_stopping_metric=mae");
    HAS("Best <bdi>test</bdi>-<bdi>mae</bdi><dd>2<");
}
END_TEST

START_TEST(each_column_is_described) {
    write_text("d.csv", "id,n,y,w,c,k\n1,-2.5,no,1,red,7\n2,,yes,2,,7\n3,4,yes,1,tan,7\n");
    run("train d.csv objective=binary:logistic label_column=y weight_column=w ignore_columns=id");
    HAS("<bdi>id</bdi><td><span class=\"role\">ignored<");
    HAS("<bdi>n</bdi><td>number<td class=\"n\">1<td>-2.5 to 4\n");
    HAS("<bdi>y</bdi><td><span class=\"role\">label</span>, 2 classes<td class=\"n\"><td><bdi>no<");
    HAS("<bdi>w</bdi><td><span class=\"role\">weight<");
    HAS("<bdi>c</bdi><td>2 categories<td class=\"n\">1<td><bdi>red<");
    HAS("<td>only 7\n");
    write_text("d.svm", "3 1:5 2000000000:1\n8 1:6 2:0\n");
    run("train d.svm");
    HAS("label</span><td class=\"n\"><td>3 to 8\n");
    HAS("<td>f2<td>number<td class=\"n\">1<td>only 0\n");
    HAS("960 more, of 2,000,000,002 in all");
}
END_TEST

START_TEST(names_stay_text) {
    write_text("<x>.csv", "<x>y,\"<x>\"\"&amp;\033'\",<x>c\n<x>p,1,<x>l\n<x>q,2,<x>m\n");
    write_text("<x>.conf", "data = <x>.csv\neval[<x>] = <x>.csv\nmodel_out = <x>.json\n");
    run("train <x>.conf header=1 objective=binary:logistic min_child_weight=0");
    ck_assert(count(page, "<x") == 0 && count(page, "&amp;") == 0 && count(page, "\033") == 0);
    ck_assert_int_eq(count(page, "&#60;x&#62;&#34;&#38;amp;&#9243;&#39;"), 2);
}
END_TEST

static const struct {
    const char *words, *part;
} calls[] = {
    {"train d.csv num_round=0 eval_train=1", "No round was scored"},
    {"train d.csv num_round=1 eval_train=1", "<circle cx=\"0.00%\""},
    {"train d.csv eta=0 eval_train=1", "M0.00 50.00L"},
    {"train d.csv eta=3e38 num_round=3 eval_train=1", ">3e+38</text>"},
    {"train c.bins", "<bdi>a</bdi><td>number<td class=\"n\"><td>\n"},
    {"cv d.csv nfold=2", "<path class=\"band\""},
    {"tune d.csv nfold=2 eta=0,0.5", "<bdi>eta</bdi><td><bdi>0.5</bdi>"},
    {"tune d.csv nfold=2 eta=0.5,0", "deviation\n<tr class=\"won\"><td>0.5<td>10<td>"},
    {"predict d.csv", "<dt>Rows<dd>4<"},
    {"eval d.csv", "<dt><bdi>rmse</bdi>"},
    {"importance", "split on 1 of 1."},
};

START_TEST(every_command_has_a_page) {
    write_data();
    shell(0, "$GBT train d.csv && $GBT bin d.csv cache_out=c.bins");
    run(calls[_i].words);
    HAS(calls[_i].part);
}
END_TEST

START_TEST(a_long_curve_is_thinned_and_keeps_its_ends) {
    write_data();
    run("train d.csv num_round=5001 eta=0.001 eval_train=1 model_out=NONE");
    ck_assert(count(page, "L") < 1000 && count(page, "M0.00 ") == 1 &&
              count(page, "L100.00 ") == 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_curve_and_its_best_round_are_where_the_scores_put_them);
    tcase_add_test(tests, the_best_score_names_its_set_and_metric);
    tcase_add_test(tests, each_column_is_described);
    tcase_add_test(tests, names_stay_text);
    tcase_add_loop_test(tests, every_command_has_a_page, 0, sizeof calls / sizeof *calls);
    tcase_add_test(tests, a_long_curve_is_thinned_and_keeps_its_ends);
}
