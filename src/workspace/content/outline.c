#include "workspace/content/outline.h"

#include "workspace/content/erd-schema.h"
#include "workspace/content/flowchart.h"
#include "workspace/content/note.h"

static void
outline_note(const char *html, GPtrArray *lines)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tr_note_write_text(html, TRUE, text);
    for (const char *at = text->str; *at != '\0';) {
        gsize length = strcspn(at, "\n");
        if (strspn(at, " \t\r") < length)
            g_ptr_array_add(lines, g_strndup(at, length));
        at += length + (at[length] == '\n');
    }
}

/* Appends @words and @value, if there is a value. */
static void
say(GString *line, const char *words, const char *value)
{
    if (value != NULL)
        g_string_append(g_string_append(line, words), value);
}

static const char *
when(const char *flag, gboolean wanted)
{
    return tr_cell_is_true(flag) == wanted ? "" : NULL;
}

static void
say_columns(GString *line, const TrErd *erd, const char *ids)
{
    g_autoptr(GPtrArray) names = tr_erd_name_columns(erd, ids);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    g_string_append_printf(line, " (%s)", list);
}

static void
describe_column(GString *line, TrCells row)
{
    g_autofree char *type = tr_erd_column_type(row);
    say(line, ".", row[TR_COLUMN_NAME]);
    say(line, " ", type);
    say(line, " of ", row[TR_COLUMN_ENUM_VALUES]);
    say(line, " pk", when(row[TR_COLUMN_IS_PK], TRUE));
    say(line, " not null", when(row[TR_COLUMN_IS_NULLABLE], FALSE));
    say(line, " unique", when(row[TR_COLUMN_IS_UNIQUE], TRUE));
    say(line, " default ", row[TR_COLUMN_DEFAULT]);
    say(line, " -- ", row[TR_COLUMN_COMMENT]);
}

static void
describe_relationship(GString *line, const TrErd *erd, TrCells row)
{
    say(line, "relationship ", "");
    say(line, "", tr_erd_get_name(erd, TR_ERD_ENTITIES, row[TR_LINK_SOURCE]));
    say(line, ".", tr_erd_get_name(erd, TR_ERD_COLUMNS, row[TR_LINK_SOURCE_COLUMN]));
    say(line, " -> ", tr_erd_get_name(erd, TR_ERD_ENTITIES, row[TR_LINK_TARGET]));
    say(line, ".", tr_erd_get_name(erd, TR_ERD_COLUMNS, row[TR_LINK_TARGET_COLUMN]));
    say(line, " ", row[TR_LINK_TYPE]);
    say(line, " named ", row[TR_LINK_CONSTRAINT_NAME]);
    say(line, " on delete ", row[TR_LINK_ON_DELETE]);
    say(line, " on update ", row[TR_LINK_ON_UPDATE]);
    say(line, " -- ", row[TR_LINK_LABEL]);
}

static char *
describe_row(const TrErd *erd, TrErdPart part, TrCells row)
{
    GString *line = g_string_new(NULL);
    const char *table = tr_erd_get_name(erd, TR_ERD_ENTITIES, row[TR_ROW_OWNER]);
    switch (part) {
    case TR_ERD_ENTITIES:
        say(line, "table ", row[TR_ENTITY_NAME]);
        say(line, " -- ", row[TR_ENTITY_COMMENT]);
        break;
    case TR_ERD_COLUMNS:
        say(line, "column ", table);
        describe_column(line, row);
        break;
    case TR_ERD_CONSTRAINTS:
        say(line, "", row[TR_CONSTRAINT_KIND]);
        say(line, " ", row[TR_CONSTRAINT_NAME]);
        say(line, " on ", table);
        say_columns(line, erd, row[TR_CONSTRAINT_COLUMNS]);
        say(line, ": ", row[TR_CONSTRAINT_EXPRESSION]);
        break;
    case TR_ERD_INDEXES:
        say(line, "unique ", when(row[TR_INDEX_IS_UNIQUE], TRUE));
        say(line, "index ", row[TR_INDEX_NAME]);
        say(line, " on ", table);
        say_columns(line, erd, row[TR_INDEX_COLUMNS]);
        say(line, " using ", row[TR_INDEX_ALGORITHM]);
        break;
    default:
        describe_relationship(line, erd, row);
    }
    return g_string_free(line, FALSE);
}

static void
describe_rows(const TrErd *erd, TrErdPart part, const GPtrArray *rows, GPtrArray *lines)
{
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(lines, describe_row(erd, part, rows->pdata[i]));
}

/* All the tables come first, since a preview may have room for little else. */
static void
outline_erd(const TrErd *erd, GPtrArray *lines)
{
    const GPtrArray *entities = erd->rows[TR_ERD_ENTITIES];
    describe_rows(erd, TR_ERD_ENTITIES, entities, lines);
    for (guint i = 0; i < entities->len; i++) {
        for (TrErdPart part = TR_ERD_COLUMNS; part <= TR_ERD_INDEXES; part++)
            describe_rows(erd, part, tr_erd_get_children(erd, part, entities->pdata[i]), lines);
    }
    describe_rows(erd, TR_ERD_RELATIONSHIPS, erd->rows[TR_ERD_RELATIONSHIPS], lines);
}

GPtrArray *
tr_content_outline(const TrContent *content)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(lines, g_strconcat(content->kind->title, ": ", content->title, NULL));
    if (content->kind == &tr_notes)
        outline_note(content->body, lines);
    if (content->kind == &tr_flowcharts)
        tr_flowchart_outline(content->body, lines);
    if (content->erd != NULL)
        outline_erd(content->erd, lines);
    return lines;
}

/* Returns how many times @line was counted before. */
static int
count_line(GHashTable *counts, char *line, int step)
{
    int before = GPOINTER_TO_INT(g_hash_table_lookup(counts, line));
    g_hash_table_insert(counts, line, GINT_TO_POINTER(before + step));
    return before;
}

GPtrArray *
tr_outline_subtract(const GPtrArray *lines, const GPtrArray *others)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++)
        count_line(counts, others->pdata[i], 1);

    GPtrArray *rest = g_ptr_array_new();
    for (guint i = 0; i < lines->len; i++) {
        if (count_line(counts, lines->pdata[i], -1) <= 0)
            g_ptr_array_add(rest, lines->pdata[i]);
    }
    return rest;
}
