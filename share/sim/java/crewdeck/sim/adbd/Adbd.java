package crewdeck.sim.adbd;

import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Threads;
import crewdeck.sim.shell.Link;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** A phone's adb port, and its connection with the adb server. */
public final class Adbd {
    /** What `adb devices` shows. An offline phone takes the connection and says nothing. */
    public enum Mode { OFFLINE, UNAUTHORIZED, ONLINE }

    private static final int AUTH_TOKEN = 1;
    private static final int AUTH_SIGNATURE = 2;
    private static final int TOKEN_SIZE = 20;
    private static final int FIRST_RETRY_MS = 10;
    private static final int LAST_RETRY_MS = 1000;

    private final ServerSocket listener = new ServerSocket();
    private Transport transport;
    private boolean greeted;
    private Services services;
    private Mode mode = Mode.OFFLINE;

    /** Port 0 picks a free one. */
    public Adbd(int port) throws IOException {
        try {
            listener.bind(Link.loopback(port));
        } catch (IOException e) {
            listener.close();
            throw e;
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Start to answer, and send the server this request whenever it is not connected. */
    public void open(int serverPort, String request) {
        Threads.start(() -> {
            while (true) {
                Socket socket = listener.accept();
                Threads.start(() -> serve(socket));
            }
        });
        Threads.start(() -> {
            long pause = FIRST_RETRY_MS;
            while (!listener.isClosed()) {
                Threads.run(() -> announce(serverPort, request));
                pause = awaitDisconnect(pause) ? FIRST_RETRY_MS
                                               : Math.min(pause * 2, LAST_RETRY_MS);
            }
        });
    }

    private static void announce(int serverPort, String request) throws IOException {
        try (Connection server = Link.connect(Link.loopback(serverPort))) {
            String framed = String.format("%04x%s", request.length(), request);
            server.out().write(framed.getBytes(StandardCharsets.UTF_8));
            server.in().read();
        }
    }

    /** False if the server does not even connect in that time. */
    private synchronized boolean awaitDisconnect(long connectMs) throws InterruptedException {
        if (transport == null) {
            wait(connectMs);
        }
        boolean connected = transport != null;
        while (transport != null) {
            wait();
        }
        return connected;
    }

    /** What answers from now on; null while no adbd runs. */
    public synchronized void attach(Services running) {
        change(running, mode);
    }

    public synchronized void setMode(Mode wanted) {
        change(services, wanted);
    }

    private void change(Services running, Mode wanted) {
        Mode before = shown();
        services = running;
        mode = wanted;
        if (before == Mode.OFFLINE) {
            answerGreeting();
        } else if (before != shown()) {
            disconnect();
        }
    }

    private Mode shown() {
        return services == null ? Mode.OFFLINE : mode;
    }

    public synchronized void disconnect() {
        if (transport != null) {
            transport.close();
        }
        transport = null;
        greeted = false;
        notifyAll();
    }

    public void close() throws IOException {
        listener.close();
        disconnect();
    }

    private void answerGreeting() {
        if (greeted && shown() == Mode.ONLINE) {
            transport.send(
                    new Packet(Packet.CNXN, Packet.VERSION, Packet.MAX_PAYLOAD, services.banner()));
        } else if (greeted && shown() == Mode.UNAUTHORIZED) {
            transport.send(new Packet(Packet.AUTH, AUTH_TOKEN, 0, new byte[TOKEN_SIZE]));
        }
    }

    private void serve(Socket socket) throws IOException {
        Transport from = new Transport(socket);
        try {
            InputStream in = new BufferedInputStream(socket.getInputStream());
            while (true) {
                take(from, Packet.read(in));
            }
        } finally {
            lose(from);
        }
    }

    private synchronized void lose(Transport lost) {
        lost.close();
        if (transport == lost) {
            disconnect();
        }
    }

    private synchronized void take(Transport from, Packet packet) {
        if (packet.command() == Packet.CNXN) {
            // A second connection, made before the server had noted the first, is not kept.
            if (listener.isClosed() || transport != null && transport != from) {
                from.close();
                return;
            }
            transport = from;
            greeted = true;
            notifyAll();
            answerGreeting();
        } else if (packet.command() == Packet.AUTH && packet.arg0() == AUTH_SIGNATURE) {
            answerGreeting();
        } else if (packet.command() == Packet.OPEN && shown() == Mode.ONLINE) {
            Services running = services;
            Threads.start(() -> running.open(from, packet));
        } else {
            from.deliver(packet);
        }
    }
}
