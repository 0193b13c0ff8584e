package crewdeck.sim.shell;

import java.io.IOException;
import java.io.OutputStream;

/** A stream that needs only the write of a range. */
public abstract class BulkOutput extends OutputStream {
    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }
}
