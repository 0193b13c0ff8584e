package crewdeck.sim.phone;

import java.io.IOException;
import java.util.List;

/** The real mksh and toybox of a phone. */
public interface Shell {
    /**
     * A real process: its pid and process group as the phone sees them, and its pid on the host.
     */
    record Process(int pid, int group, int uid, long hostPid, List<String> words) {}

    /** Run a command line with the call's streams, and return its status. */
    int run(int uid, String directory, String command, Call call) throws IOException;

    List<Process> processes();
}
