package crewdeck.sim.phone;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The simulator's threads, which are reused so that a short command does not pay for one. */
public final class Threads {
    /** Work that ends quietly when its peer hangs up or it is interrupted. */
    @FunctionalInterface
    public interface Task {
        void run() throws IOException, InterruptedException;
    }

    private static final ExecutorService POOL = Executors.newCachedThreadPool();

    private Threads() {}

    /** Cancelling the result interrupts the task. */
    public static Future<?> start(Task task) {
        return POOL.submit(() -> run(task));
    }

    /** Run a task here. A bug in it goes to the simulator's stderr. */
    public static void run(Task task) {
        try {
            task.run();
        } catch (IOException | UncheckedIOException | InterruptedException e) {
            // Peers and phones go away at any moment, and nobody is left to tell.
        } catch (RuntimeException | Error e) {
            e.printStackTrace();
        }
    }
}
