/* Linked into a copy of the program for tests of expiry: each SIGUSR1 moves its clock on by ten
 * minutes, each SIGUSR2 by ten seconds, and both are confirmed on stderr. */
#include "base/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void
advance(int number)
{
    static const char confirmation[] = "clock advanced\n";
    /* One atomic addition. */
    tr_clock_advance(10 * (number == SIGUSR1 ? G_TIME_SPAN_MINUTE : G_TIME_SPAN_SECOND));
    if (write(STDERR_FILENO, confirmation, sizeof confirmation - 1) < 0)
        abort();
}

__attribute__((constructor)) static void
listen_for_signal(void)
{
    const struct sigaction action = {.sa_handler = advance, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
}
