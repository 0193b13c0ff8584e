package crewdeck.sim.system;

import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Service;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/**
 * The processes of Android and its apps, which exist only here. The shell's ps, pidof and kill see
 * them beside its own real ones. Snapshots do not keep them.
 */
public final class Processes extends Service {
    public record Process(int pid, int uid, String name) {}

    private record Running(Process process, IntConsumer killed) {}

    /** Above the pids of the shell's real processes, so that the two never meet. */
    public static final int SYSTEM_SERVER_PID = 20_500;
    public static final int SYSTEM_UID = 1000;

    private final Map<Integer, Running> table = new ConcurrentSkipListMap<>();
    private final AtomicInteger lastPid = new AtomicInteger(SYSTEM_SERVER_PID + 500);

    public Processes(Phone phone) {
        super(phone);
    }

    /** `killed` hears the signal's number if something kills the process. */
    public Process start(String name, int uid, IntConsumer killed) {
        return add(new Process(lastPid.incrementAndGet(), uid, name), killed);
    }

    Process add(Process process, IntConsumer killed) {
        table.put(process.pid(), new Running(process, killed));
        return process;
    }

    /** The process has ended by itself. */
    public void exit(Process process) {
        table.remove(process.pid());
    }

    /** False if there is no such process. */
    public boolean kill(int pid, int signal) {
        Running running = table.remove(pid);
        if (running != null) {
            running.killed().accept(signal);
        }
        return running != null;
    }

    public List<Process> all() {
        return table.values().stream().map(Running::process).toList();
    }

    public Optional<Process> find(String name) {
        return all().stream().filter(process -> process.name().equals(name)).findFirst();
    }
}
