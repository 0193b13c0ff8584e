/* Running a command in the simulator's JVM as if it ran in this process. */
#ifndef SIM_REMOTE_H
#define SIM_REMOTE_H

#define PHONE_SOCKET "/dev/socket/commands"

/* A connection to the JVM's socket at `path`, or -1. */
int remote_connect(const char *path);

/* Send the command with our pid, directory and environment, lend it our stdio, close `fd`, and
 * return its status, or -1 if the JVM hung up. Stdin is read only when the command asks. */
int remote_run(int fd, const char *const *argv);

#endif
