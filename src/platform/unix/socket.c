#include "platform/socket.h"

#include <poll.h>
#include <sys/socket.h>

gboolean
tr_socket_wait(int socket, gboolean or_write, int timeout_ms)
{
    struct pollfd watch = {socket, or_write ? POLLIN | POLLOUT : POLLIN};
    return poll(&watch, 1, timeout_ms) > 0;
}

void
tr_socket_end_output(int socket)
{
    shutdown(socket, SHUT_WR);
}
