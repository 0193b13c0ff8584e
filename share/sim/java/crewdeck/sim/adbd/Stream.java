package crewdeck.sim.adbd;

import crewdeck.sim.phone.Connection;
import crewdeck.sim.shell.BulkOutput;
import crewdeck.sim.shell.ChunkedInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** One of the streams that share a transport. Each side sends when its last packet was taken. */
final class Stream implements Connection {
    final int id;
    final CompletableFuture<Void> closed = new CompletableFuture<>();

    private final Transport transport;
    private final BlockingQueue<byte[]> arrived = new LinkedBlockingQueue<>();
    private final Semaphore mayWrite = new Semaphore(0);
    private final InputStream in = new ChunkedInput(this::take);
    private final OutputStream out = new Output();
    private volatile int peer;

    Stream(Transport transport, int id) {
        this.transport = transport;
        this.id = id;
    }

    /** The peer, which has this id, is ready for a packet. */
    void ready(int peerId) {
        peer = peerId;
        mayWrite.release();
    }

    void receive(byte[] data) {
        arrived.add(data);
    }

    /** False if it had ended already. */
    boolean end() {
        boolean first = closed.complete(null);
        arrived.add(ChunkedInput.END);
        mayWrite.release();
        return first;
    }

    private byte[] take() throws InterruptedException {
        byte[] data = arrived.take();
        if (!closed.isDone()) {
            transport.send(new Packet(Packet.OKAY, id, peer));
        }
        return data;
    }

    @Override
    public InputStream in() {
        return in;
    }

    @Override
    public OutputStream out() {
        return out;
    }

    @Override
    public void close() {
        if (end()) {
            transport.forget(this);
            transport.send(new Packet(Packet.CLSE, id, peer));
        }
    }

    private final class Output extends BulkOutput {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
            for (int end = offset + length; offset < end; offset += Packet.MAX_PAYLOAD) {
                try {
                    mayWrite.acquire();
                } catch (InterruptedException e) {
                    throw new InterruptedIOException();
                }
                if (closed.isDone()) {
                    mayWrite.release();
                    throw new IOException("Broken pipe");
                }
                int stop = Math.min(end, offset + Packet.MAX_PAYLOAD);
                transport.send(
                        new Packet(Packet.WRTE, id, peer, Arrays.copyOfRange(bytes, offset, stop)));
            }
        }
    }
}
