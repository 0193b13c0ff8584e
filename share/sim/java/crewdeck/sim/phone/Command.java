package crewdeck.sim.phone;

import java.io.IOException;

/** A program on the phone. Its thread is interrupted when the caller hangs up or is killed. */
@FunctionalInterface
public interface Command {
    /** Returns the exit status. */
    int run(Call call) throws IOException, InterruptedException;
}
