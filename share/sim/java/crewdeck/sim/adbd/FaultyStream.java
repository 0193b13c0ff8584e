package crewdeck.sim.adbd;

import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Faults;
import crewdeck.sim.shell.BulkOutput;
import crewdeck.sim.shell.ChunkedInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * A stream under the faults that spoil a reply. They are matched against the service, and against
 * each request that is sent to an abstract socket, whose connection may carry many.
 */
final class FaultyStream extends BulkOutput implements Connection {
    private static final int REQUEST_SIZE = 65536;
    private static final int PIECES = 4;
    private static final long PIECE_GAP_NS = 2_000_000;

    private final Connection stream;
    private final Faults faults;
    private final String subject;
    private final InputStream in;
    private volatile long allowed = Long.MAX_VALUE;
    private volatile boolean split;
    private byte[] request;

    FaultyStream(Connection stream, Faults faults, String subject) {
        this.stream = stream;
        this.faults = faults;
        this.subject = subject;
        in = subject.startsWith("adb localabstract:") ? new ChunkedInput(this::nextRequest)
                                                      : stream.in();
        arm(subject);
    }

    private void arm(String about) {
        faults.take("truncate", about).ifPresent(fault -> allowed = Long.parseLong(fault.value()));
        split |= faults.strikes("split", about);
    }

    private byte[] nextRequest() throws IOException {
        request = request == null ? new byte[REQUEST_SIZE] : request;
        int length = Math.max(stream.in().read(request), 0);
        if (length > 0) {
            arm(subject + " " + new String(request, 0, length, StandardCharsets.UTF_8));
        }
        return Arrays.copyOf(request, length);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        int kept = (int) Math.min(length, allowed);
        int piece = split ? kept / PIECES + 1 : kept;
        for (int done = 0; done < kept; done += piece) {
            LockSupport.parkNanos(split ? PIECE_GAP_NS : 0);
            stream.out().write(bytes, offset + done, Math.min(piece, kept - done));
        }
        allowed -= kept;
        if (kept < length) {
            close();
            throw new IOException("Broken pipe");
        }
    }

    @Override
    public InputStream in() {
        return in;
    }

    @Override
    public OutputStream out() {
        return this;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
