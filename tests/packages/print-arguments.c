/* Stands in for a client's program under Wine: prints each argument on a line, in UTF-8. */
#include <stdio.h>
#include <windows.h>

int
wmain(int argc, wchar_t **argv)
{
    for (int i = 1; i < argc; i++) {
        char text[4096];
        WideCharToMultiByte(CP_UTF8, 0, argv[i], -1, text, sizeof text, NULL, NULL);
        puts(text);
    }
    return 0;
}
