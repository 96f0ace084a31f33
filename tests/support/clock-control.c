/* Linked into a copy of the program for tests of expiry: each SIGUSR1 moves its clock on by ten
 * minutes, and is confirmed on stderr. */
#include "base/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void
advance(int number)
{
    static const char confirmation[] = "clock advanced\n";
    tr_clock_advance(10 * G_TIME_SPAN_MINUTE); /* one atomic addition */
    if (write(STDERR_FILENO, confirmation, sizeof confirmation - 1) < 0)
        abort();
}

__attribute__((constructor)) static void
listen_for_signal(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = advance, .sa_flags = SA_RESTART}, NULL);
}
