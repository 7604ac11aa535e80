/* Numbers as people and files read them. Each text is returned by value, as in
 * puts(si_text(time, "s").text). */
#ifndef PERFLAB_UTIL_NUMBER_TEXT_H
#define PERFLAB_UTIL_NUMBER_TEXT_H

struct short_text {
    char text[48];
};

/* Three significant figures with an SI prefix: "2.50 us". Not a number gives "-". */
struct short_text si_text(double value, const char *unit);
/* As short as it can be said exactly: 4096, 200M, 64Mi, 0.25. */
struct short_text count_text(double number);
/* Three significant figures without an exponent where that is short: 0.0312, 21.3, 1250. */
struct short_text rounded_text(double number);
/* si_text with a real micro sign. */
struct short_text seconds_text(double seconds);

/* These three give "" for a number that is not finite. */
/* "305x", "3.80x", "0.012x" */
struct short_text times_text(double ratio);
/* "0.3%", "85%" */
struct short_text percent_text(double share);
/* "1.2e-6" */
struct short_text error_text(double error);

/* The fewest digits that read back as `number`, with an exponent where printf gives one. */
struct short_text shortest_text(double number);
/* The same, but whole numbers in full. "" if it is not finite. */
struct short_text exact_text(double value);

/* "s" unless the count is one. */
const char *plural(double count);

#endif
