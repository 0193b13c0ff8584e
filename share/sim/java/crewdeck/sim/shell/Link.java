package crewdeck.sim.shell;

import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Threads;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** A socket of the host. Unlike the streams of Channels, one thread may read while others write. */
public final class Link implements Connection {
    private final SocketChannel channel;
    private final InputStream in = new BufferedInputStream(new Input());
    private final OutputStream out = new Output();

    private Link(SocketChannel channel) throws IOException {
        this.channel = channel;
        if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
    }

    public static Link connect(SocketAddress address) throws IOException {
        return new Link(SocketChannel.open(address));
    }

    public static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    public static ServerSocketChannel listen(int port) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open();
        try {
            return server.bind(loopback(port));
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    /** Serve connections, each on a thread of its own, until the listener is closed. */
    public static void serve(ServerSocketChannel server, Handler handler) {
        Threads.start(() -> {
            while (true) {
                SocketChannel accepted = server.accept();
                Threads.start(() -> {
                    try (accepted) {
                        handler.serve(new Link(accepted));
                    }
                });
            }
        });
    }

    /** Copy each way until either side ends, and close both. */
    public static void join(Connection near, Connection far) throws IOException {
        Threads.start(() -> {
            // If `far` stops reading, what it has already written must still arrive.
            near.in().transferTo(far.out());
            far.close();
        });
        try (near; far) {
            far.in().transferTo(near.out());
        }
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
    public void close() throws IOException {
        channel.close();
    }

    private final class Input extends InputStream {
        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return channel.read(ByteBuffer.wrap(bytes, offset, length));
        }
    }

    private final class Output extends BulkOutput {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
            ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, length);
            while (buffer.hasRemaining()) {
                channel.write(buffer);
            }
        }
    }
}
