package crewdeck.sim.phone;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A two-way byte stream. Output is not buffered: each write travels by itself. */
public interface Connection extends Closeable {
    InputStream in();

    OutputStream out();

    /** Serves one connection on a thread of its own; the connection is closed afterwards. */
    @FunctionalInterface
    interface Handler {
        void serve(Connection connection) throws IOException, InterruptedException;
    }
}
