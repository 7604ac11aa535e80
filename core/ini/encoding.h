/* From the bytes that editors save to UTF-8 with plain line ends. */
#ifndef PERFLAB_INI_ENCODING_H
#define PERFLAB_INI_ENCODING_H

#include "ini/diagnostics.h"

/* The caller frees it. NULL if it added to `diagnostics`. */
char *decode_file(const char *bytes, size_t size, const char *file,
                  struct diagnostics *diagnostics);

/* Valid UTF-8 with no control character but the tab: what a record and a line can carry. */
bool is_plain_text(const char *text);

#endif
