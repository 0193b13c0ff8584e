package crewdeck.sim.phone;

import java.io.IOException;

/** A command of the emulator's console. */
@FunctionalInterface
public interface ConsoleCommand {
    /** Takes the text after the command's name; returns the lines that precede OK, or "". */
    String run(String arguments) throws Refusal, IOException, InterruptedException;

    /** Answered as "KO: " and the message. */
    final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        public Refusal(String message) {
            super(message);
        }
    }
}
