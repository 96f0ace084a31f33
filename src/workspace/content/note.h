/* A Note's content: a fragment of HTML from the app's editor. */
#pragma once

#include <glib.h>

/* Appends the words of @html, with a line for each block. With @name_images, each image is a line
 * that tells it from others. */
void tr_note_write_text(const char *html, gboolean name_images, GString *out);

/* Returns (transfer full) @html with the plain @text as a last paragraph. */
char *tr_note_append(const char *html, const char *text);

/* Returns (transfer full) @text without the white space at its ends, in any script. */
char *tr_note_trim(const char *text);

/* Returns (transfer full) @text with the size of each base64 `data:` file in place of its bytes;
 * or NULL when it has none. It suits the JSON of a Drawing too. */
char *tr_note_omit_files(const char *text);
