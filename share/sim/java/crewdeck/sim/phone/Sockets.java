package crewdeck.sim.phone;

import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The sockets that listen inside a phone, by adb's names: "localabstract:NAME", "tcp:PORT". */
public final class Sockets {
    private final Map<String, Listener> listeners = new ConcurrentHashMap<>();

    /** Closing the result also cuts its connections, as the death of its process would. */
    public Closeable listen(String address, Connection.Handler handler) throws BindException {
        Listener listener = new Listener(address, handler);
        if (listeners.putIfAbsent(address, listener) != null) {
            throw new BindException("Address already in use");
        }
        return listener;
    }

    /** Whoever listens there. On "tcp:PORT" that may be `adb reverse`. */
    public Optional<Connection.Handler> find(String address) {
        return Optional.ofNullable(listeners.get(address));
    }

    private final class Listener implements Connection.Handler, Closeable {
        private final String address;
        private final Connection.Handler handler;
        private final Set<Connection> open = ConcurrentHashMap.newKeySet();

        Listener(String address, Connection.Handler handler) {
            this.address = address;
            this.handler = handler;
        }

        @Override
        public void serve(Connection connection) throws IOException, InterruptedException {
            open.add(connection);
            try (connection) {
                handler.serve(connection);
            } finally {
                open.remove(connection);
            }
        }

        @Override
        public void close() throws IOException {
            listeners.remove(address, this);
            for (Connection connection : open) {
                connection.close();
            }
        }
    }
}
