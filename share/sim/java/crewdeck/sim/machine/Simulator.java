package crewdeck.sim.machine;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Faults;
import crewdeck.sim.phone.Threads;
import crewdeck.sim.phone.Trees;
import crewdeck.sim.shell.Link;
import crewdeck.sim.shell.RemoteCall;
import crewdeck.sim.shell.Toolchain;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** The one JVM behind cd-sim. It runs in the scratch folder and serves the SDK's programs. */
public final class Simulator {
    final boolean measured;
    final Toolchain tools;
    /** Those that strike every phone, present and future. */
    final Faults faults = new Faults(null);
    final List<Device> devices = new CopyOnWriteArrayList<>();

    private final AtomicInteger folders = new AtomicInteger();

    Simulator(Path data, boolean measured, String sandbox) {
        this.measured = measured;
        tools = new Toolchain(data, Path.of("tools").toAbsolutePath(), sandbox);
    }

    /** DATA LATENCY SANDBOX [HOSTILE_SEED], with the listening socket as stdin. */
    public static void main(String[] args) throws IOException {
        Simulator simulator = new Simulator(Path.of(args[0]), args[1].equals("measured"), args[2]);
        if (args.length > 3) {
            Hostility.begin(simulator.faults, Long.parseLong(args[3]));
        }
        // cd-sim kills us and tidies up. A signal that we can catch means that it was killed.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Threads.run(simulator::tidy)));
        Link.serve((ServerSocketChannel) System.inheritedChannel(), simulator::serve);
        Threads.start(simulator.tools::prepare);
    }

    private void serve(Connection link) throws IOException {
        RemoteCall remote = new RemoteCall(link, Call.ROOT_UID);
        boolean control = remote.call.words().get(0).equals("simctl");
        remote.run(control ? new Controls(this)::run
                           : call -> Emulator.run(this, call, remote.terminated));
    }

    /** A new, relative folder for one machine. */
    Path newFolder() {
        return Path.of("phones", String.valueOf(folders.incrementAndGet()));
    }

    private void tidy() throws IOException {
        devices.forEach(device -> Threads.run(device::close));
        Trees.remove(Path.of("").toAbsolutePath());
    }
}
