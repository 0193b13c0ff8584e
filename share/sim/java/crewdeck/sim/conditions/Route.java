package crewdeck.sim.conditions;

import crewdeck.sim.conditions.Network.Link;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.phone.Threads;
import crewdeck.sim.system.Settings;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The way that an app's sockets take. Apps run in this JVM, so they are handed a Proxy that leads
 * to a gateway of their phone, which shapes each connection and cuts it when its link goes.
 */
public final class Route extends Service {
    private static final byte SOCKS = 5;
    private static final byte SOCKS_NAME = 3;
    private static final byte SOCKS_UNREACHABLE = 3;
    private static final byte SOCKS_REFUSED = 5;

    private final Network network = phone.service(Network.class);
    private final Shaping shaping = phone.service(Shaping.class);
    private final Slirp slirp = phone.service(Slirp.class);
    private final Settings settings = phone.service(Settings.class);
    private final Map<Proxy.Type, ServerSocket> gateways = new EnumMap<>(Proxy.Type.class);
    private final Set<Wire> wires = ConcurrentHashMap.newKeySet();
    private volatile InetSocketAddress globalProxy;

    public Route(Phone phone) {
        super(phone);
    }

    /** For URL.openConnection, which obeys the global http_proxy. Ask anew for each request. */
    public Proxy forHttp() throws IOException {
        return gateway(globalProxy == null ? Proxy.Type.SOCKS : Proxy.Type.HTTP);
    }

    /** For a raw socket, or an HTTP client that ignores that setting, as Dart's does. */
    public Proxy forSockets() throws IOException {
        return gateway(Proxy.Type.SOCKS);
    }

    @Override
    protected void register(Registry registry) {
        settings.onChange((table, name, value) -> {
            if (table == Settings.Table.GLOBAL && name.equals("http_proxy")) {
                loadGlobalProxy();
            }
        });
        network.onChange(() -> {
            for (Wire wire : wires) {
                if (!isUp(wire.link)) {
                    wire.cut();
                }
            }
        });
    }

    @Override
    protected void boot() {
        loadGlobalProxy();
    }

    @Override
    protected synchronized void shutdown() {
        gateways.values().forEach(gateway -> Threads.run(gateway::close));
        wires.forEach(Wire::cut);
    }

    /** As on Android, an empty or deleted setting leaves the old proxy in force. */
    private void loadGlobalProxy() {
        String value = settings.get(Settings.Table.GLOBAL, "http_proxy");
        if (value != null && !value.isEmpty()) {
            globalProxy = Slirp.address(value);
        }
    }

    private boolean isUp(Link link) {
        return network.agents().stream().anyMatch(agent -> agent.link() == link);
    }

    private synchronized Proxy gateway(Proxy.Type type) throws IOException {
        if (!network.online()) {
            throw new ConnectException("connect failed: ENETUNREACH (Network is unreachable)");
        }
        if (!gateways.containsKey(type)) {
            ServerSocket gateway = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
            gateways.put(type, gateway);
            Threads.start(() -> {
                while (true) {
                    Socket app = gateway.accept();
                    Threads.start(() -> serve(app, type == Proxy.Type.SOCKS));
                }
            });
        }
        return new Proxy(type, gateways.get(type).getLocalSocketAddress());
    }

    private void serve(Socket app, boolean socks) throws IOException, InterruptedException {
        try (app; Socket host = new Socket(Proxy.NO_PROXY)) {
            app.setTcpNoDelay(true);
            host.setTcpNoDelay(true);
            InetSocketAddress target = socks ? readSocksRequest(app) : globalProxy;
            Link link = network.active().orElse(null);
            byte status = link == null || target == null ? SOCKS_UNREACHABLE : 0;
            try {
                if (status == 0) {
                    slirp.connect(host, link, target);
                }
            } catch (IOException e) {
                status = SOCKS_REFUSED;
            }
            if (socks) {
                app.getOutputStream().write(new byte[] {SOCKS, status, 0, 1, 0, 0, 0, 0, 0, 0});
            }
            if (status == 0) {
                carry(new Wire(link, app, host));
            }
        }
    }

    private void carry(Wire wire) throws InterruptedException {
        wires.add(wire);
        try {
            // The link may have gone while the connection was being made.
            if (!isUp(wire.link)) {
                wire.cut();
            }
            wire.carry(outgoing -> shaping.shape(wire.link, outgoing));
        } finally {
            wires.remove(wire);
        }
    }

    private static InetSocketAddress readSocksRequest(Socket app) throws IOException {
        DataInputStream in = new DataInputStream(app.getInputStream());
        in.readByte();
        in.readNBytes(in.readUnsignedByte());
        app.getOutputStream().write(new byte[] {SOCKS, 0});
        in.readNBytes(3);
        byte kind = in.readByte();
        String host = kind == SOCKS_NAME
                ? new String(in.readNBytes(in.readUnsignedByte()), StandardCharsets.UTF_8)
                : InetAddress.getByAddress(in.readNBytes(kind == 1 ? 4 : 16)).getHostAddress();
        return InetSocketAddress.createUnresolved(host, in.readUnsignedShort());
    }
}
