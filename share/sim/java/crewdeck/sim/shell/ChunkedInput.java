package crewdeck.sim.shell;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;

/** A stream whose bytes arrive a chunk at a time. */
public final class ChunkedInput extends InputStream {
    @FunctionalInterface
    public interface Source {
        /** Wait for the next chunk; an empty one is the end. */
        byte[] next() throws IOException, InterruptedException;
    }

    public static final byte[] END = {};

    private final Source source;
    private ByteBuffer chunk = ByteBuffer.wrap(END);
    private boolean ended;

    public ChunkedInput(Source source) {
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        return fill() ? chunk.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length > 0 && !fill()) {
            return -1;
        }
        int count = Math.min(length, chunk.remaining());
        chunk.get(bytes, offset, count);
        return count;
    }

    @Override
    public int available() {
        return chunk.remaining();
    }

    private boolean fill() throws IOException {
        if (!ended && !chunk.hasRemaining()) {
            try {
                chunk = ByteBuffer.wrap(source.next());
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
            ended = !chunk.hasRemaining();
        }
        return !ended;
    }
}
