package crewdeck.sim.shell;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** A packet of adb's shell protocol, with the extra kinds of share/sim/guest/frame.h. */
public record Frame(int kind, byte[] data) {
    static final int STDIN = 0;
    static final int STDOUT = 1;
    static final int STDERR = 2;
    static final int EXIT = 3;
    static final int CLOSE_STDIN = 4;
    static final int REQUEST = 16;
    static final int WANT_STDIN = 17;
    static final int TERMINATE = 18;

    private static final int HEADER = 5;

    Frame(int kind) {
        this(kind, new byte[0]);
    }

    static Frame exit(int status) {
        return new Frame(EXIT, new byte[] {(byte) status});
    }

    static Frame request(String... strings) {
        return new Frame(
                REQUEST, (String.join("\0", strings) + "\0").getBytes(StandardCharsets.UTF_8));
    }

    List<String> strings() {
        return List.of(
                new String(data, 0, data.length - 1, StandardCharsets.UTF_8).split("\0", -1));
    }

    static Frame read(InputStream in) throws IOException {
        ByteBuffer header = readExactly(in, HEADER);
        return new Frame(header.get(), readExactly(in, header.getInt()).array());
    }

    /** That many bytes, to be read as little-endian numbers. */
    public static ByteBuffer readExactly(InputStream in, int length) throws IOException {
        byte[] bytes = in.readNBytes(Math.max(length, 0));
        if (bytes.length != length) {
            throw new EOFException();
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static ByteBuffer littleEndian(int capacity) {
        return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }

    void write(OutputStream out) throws IOException {
        out.write(littleEndian(HEADER + data.length)
                          .put((byte) kind)
                          .putInt(data.length)
                          .put(data)
                          .array());
    }

    /** A stream whose every write becomes a frame of this kind. */
    static OutputStream stream(OutputStream out, int kind) {
        return new BulkOutput() {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                new Frame(kind, Arrays.copyOfRange(bytes, offset, offset + length)).write(out);
            }
        };
    }
}
