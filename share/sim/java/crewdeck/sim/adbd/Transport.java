package crewdeck.sim.adbd;

import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Threads;
import java.io.IOException;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** One connection from the adb server. A plain Socket, which an interrupted writer cannot close. */
final class Transport {
    final CompletableFuture<Void> closed = new CompletableFuture<>();

    private final Socket socket;
    private final Map<Integer, Stream> streams = new ConcurrentHashMap<>();
    private final AtomicInteger lastId = new AtomicInteger();

    Transport(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
    }

    /** Take an OKAY, WRTE or CLSE. */
    void deliver(Packet packet) {
        Stream stream = streams.get(packet.arg1());
        if (stream == null) {
            return;
        }
        if (packet.command() == Packet.OKAY) {
            stream.ready(packet.arg0());
        } else if (packet.command() == Packet.CLSE) {
            forget(stream);
            stream.end();
        } else if (packet.data().length > 0) {
            stream.receive(packet.data());
        }
    }

    /** Say yes to an OPEN. */
    Stream accept(Packet open) {
        Stream stream = newStream();
        stream.ready(open.arg0());
        send(new Packet(Packet.OKAY, stream.id, open.arg0()));
        return stream;
    }

    void refuse(Packet open) {
        send(new Packet(Packet.CLSE, 0, open.arg0()));
    }

    /** Open a stream to an address on the host. One that is refused reads as ended. */
    Connection connect(String address) {
        Stream stream = newStream();
        send(new Packet(Packet.OPEN, stream.id, 0, address + "\0"));
        return stream;
    }

    private Stream newStream() {
        Stream stream = new Stream(this, lastId.incrementAndGet());
        streams.put(stream.id, stream);
        if (closed.isDone()) {
            stream.end();
        }
        return stream;
    }

    void forget(Stream stream) {
        streams.remove(stream.id);
    }

    synchronized void send(Packet packet) {
        try {
            socket.getOutputStream().write(packet.bytes());
        } catch (IOException e) {
            close();
        }
    }

    void close() {
        Threads.run(socket::close);
        closed.complete(null);
        streams.values().forEach(Stream::end);
    }
}
