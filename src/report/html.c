/* Escapes text for HTML, and gives the page its look. */
#include <stdio.h>

#include "report/report.h"

enum { CONTROL_PICTURES = 0x2400 };

void html_text(byte_buffer *page, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || strchr("&<>\"'", *at))
            buffer_format(page, "&#%d;", *at < ' ' ? CONTROL_PICTURES + *at : *at);
        else
            buffer_append(page, at, 1);
}

void html_name(byte_buffer *page, const char *before, const char *name, const char *after) {
    buffer_format(page, "%s<bdi>", before);
    html_text(page, name);
    buffer_format(page, "</bdi>%s", after);
}

void html_count(byte_buffer *page, int64_t count) {
    char digits[32];
    const int length = snprintf(digits, sizeof digits, "%lld", (long long)count);
    for (int i = 0; i < length; i++)
        buffer_format(page, i > 0 && (length - i) % 3 == 0 ? ",%c" : "%c", digits[i]);
}

const char html_style[] =
    ":root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--ink:#1b2230;--soft:#5c6678;"
    "--rule:#e3e6eb;--c0:#2563c9;--c1:#d1600f;--c2:#12856b;--c3:#a23fb0;--c4:#8a7500;"
    "--c5:#c4304f}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#12151b;--card:#1b2029;--ink:#e6e9ef;"
    "--soft:#9aa4b5;--rule:#2d3442;--c0:#6ba3ff;--c1:#ffa057;--c2:#45cfae;--c3:#dc8cea;"
    "--c4:#dcc84f;--c5:#ff7f98}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0 auto;padding:2rem 1rem;max-width:66rem;background:var(--page);"
    "color:var(--ink);font:15px/1.45 system-ui,sans-serif;font-variant-numeric:tabular-nums}\n"
    "bdi{overflow-wrap:anywhere}\n"
    "h1{margin:0;font-size:1.7rem;line-height:1.2}h2{margin:0;font-size:1.1rem}"
    "h3{margin:0;font-size:1rem}\n"
    "p{margin:.2rem 0 .8rem}p,footer,th,dt,summary,.soft{color:var(--soft)}\n"
    "footer{margin-top:1rem;font-size:.85rem}summary{margin-top:.8rem;cursor:pointer}\n"
    "section,dl>div{background:var(--card);border:1px solid var(--rule);border-radius:10px}\n"
    "section{margin-top:1rem;padding:1.1rem 1.2rem;min-width:0;overflow-x:auto}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.6rem;margin:1rem 0 0}"
    "dl>div{flex:1 1 8rem;padding:.6rem 1.2rem}\n"
    "dt{font-size:.85rem}dd{margin:0;font-size:1.35rem;font-weight:600}\n"
    ".pair{display:grid;gap:0 1rem;align-items:start;"
    "grid-template-columns:repeat(auto-fit,minmax(min(24rem,100%),1fr))}\n"
    "section .pair{gap:1.2rem 2.5rem}figure{margin:0}\n"
    "figcaption{margin-bottom:1.7rem;font-size:.9rem}"
    "figcaption span{display:inline-block;margin-right:1rem}\n"
    "figcaption i{display:inline-block;width:.9rem;margin-right:.35rem;vertical-align:middle;"
    "border-top:3px solid}\n"
    ".plot{margin:0 .8rem 1.6rem;font-size:12px}"
    ".plot>svg{display:block;width:100%;height:220px}.plot svg{overflow:visible}\n"
    "text{fill:var(--soft)}line{stroke:var(--rule)}\n"
    "line.best{stroke:var(--ink);stroke-dasharray:4 3}text.best{fill:var(--ink)}\n"
    "path{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round;"
    "vector-effect:non-scaling-stroke}\n"
    "path.band{fill:currentColor;stroke:none;opacity:.15}"
    "circle{fill:currentColor;stroke:var(--card);stroke-width:1.5}\n"
    "table{width:100%;border-collapse:collapse;font-size:.9rem}\n"
    "th{font-weight:400;text-align:left}th,td{padding:.3rem .8rem .3rem 0;vertical-align:baseline}"
    "tr>:last-child{padding-right:0}tr+tr{border-top:1px solid var(--rule)}\n"
    ".won{font-weight:700;color:var(--c0)}.n{text-align:right;white-space:nowrap}.role{color:var(--"
    "c1);font-weight:600}\n"
    ".fixed{table-layout:fixed}.bars td:first-child,.bars th:first-child{width:32%}"
    ".bars .n{width:4.4rem}\n"
    ".bar{height:.7rem;min-width:1px;border-radius:2px;background:var(--c0)}\n"
    ".columns .n{padding-right:1.6rem}.columns td:first-child{width:26%}.columns "
    "td:nth-child(2){white-space:nowrap}\n"
    "ul{margin:.4rem 0 .8rem;padding:0;list-style:none;color:var(--soft);font-size:.9rem}\n"
    "@media(max-width:36rem){body{padding:1.2rem .6rem}section,dl>div{padding-inline:.8rem}"
    ".bars td:first-child,.bars th:first-child{width:42%}.bars .n{width:3.6rem}"
    ".columns tr{display:grid;grid-template-columns:1fr auto 4.2rem;padding:.3rem 0}"
    ".columns tr>*{padding-block:0}.columns td:first-child{width:auto}"
    ".columns tr>:last-child{grid-column:1/-1;color:var(--soft)}"
    ".columns th:last-child{display:none}.columns .n{padding-right:0}}\n"
    "@media print{.bar{print-color-adjust:exact}figure{break-inside:avoid}}\n";
