package crewdeck.sim.system;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Command;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** system_server: whether it runs, and the programs that reach its services. */
public final class Framework extends Service {
    /** Programs that are scripts around `cmd`, and the service of each. */
    private static final Map<String, String> WRAPPERS = Map.of("am", "activity", "pm", "package",
            "wm", "window", "input", "input", "settings", "settings", "appops", "appops");
    private static final List<String> ALWAYS_THERE = List.of(
            "accessibility", "activity", "clipboard", "display", "input", "power", "window");
    private static final int NO_SERVICE_STATUS = 20;
    private static final int FIRST_APP_UID = 10_000;
    /** crewdroid's 27 s for a restart, less its own fixed waits. */
    private static final long RESTART_MS = 14_000;

    private final Properties properties = phone.service(Properties.class);
    private final Processes processes = phone.service(Processes.class);
    private volatile boolean running;

    public Framework(Phone phone) {
        super(phone);
    }

    public boolean running() {
        return running;
    }

    public void start() {
        if (running) {
            return;
        }
        processes.add(new Processes.Process(
                              Processes.SYSTEM_SERVER_PID, Processes.SYSTEM_UID, "system_server"),
                signal -> restart());
        phone.frameworkStarted();
        running = true;
        properties.set("init.svc.zygote", "running");
        properties.set("init.svc.bootanim", "stopped");
        properties.set("dev.bootcomplete", "1");
        properties.set("sys.boot_completed", "1");
    }

    /** As on Android, sys.boot_completed keeps its value. */
    private void stop() {
        running = false;
        properties.set("init.svc.zygote", "stopped");
        phone.frameworkStopped();
        for (Processes.Process process : processes.all()) {
            if (process.pid() == Processes.SYSTEM_SERVER_PID) {
                processes.exit(process);
            } else if (process.uid() >= FIRST_APP_UID) {
                processes.kill(process.pid(), 9);
            }
        }
    }

    private void startLater() {
        phone.after(phone.latency(RESTART_MS), this::start);
    }

    private void restart() {
        stop();
        startLater();
    }

    @Override
    protected void register(Registry registry) {
        WRAPPERS.forEach((name, service) -> registry.command(name, call -> cmd(service, call)));
        registry.command("cmd", this::cmd);
        registry.command("dumpsys", this::dumpsys);
        registry.command("service", this::service);
        registry.command("stop", call -> control(call, this::stop));
        registry.command("start", call -> control(call, this::startLater));
    }

    private int control(Call call, Runnable action) {
        if (!call.root()) {
            return call.fail(1, "Must be root");
        }
        boolean everything = call.rest().isEmpty();
        if (everything || call.rest().contains("zygote")) {
            action.run();
        }
        // It comes last in a start. A stop begins with it, and would stop nothing if that failed.
        if (everything && phone.api() == 31 && call.words().get(0).equals("start")) {
            return call.fail(
                    1, "Unable to start service 'zygote_secondary'\nSee dmesg for error reason.");
        }
        return 0;
    }

    private SortedSet<String> services() {
        SortedSet<String> names = new TreeSet<>();
        if (running) {
            names.addAll(ALWAYS_THERE);
            names.addAll(phone.registry.cmds.keySet());
            names.addAll(phone.registry.dumps.keySet());
        }
        return names;
    }

    private boolean exists(String service) {
        return services().contains(service) && !phone.faults.strikes("no-service", service);
    }

    private int list(Call call) {
        call.say("Currently running services:");
        services().forEach(name -> call.say("  " + name));
        return 0;
    }

    private int cmd(Call call) throws IOException, InterruptedException {
        String service = call.nextArg();
        if (service == null) {
            return call.fail(NO_SERVICE_STATUS,
                    "cmd: No service specified; use -l to list all running services.");
        }
        return service.equals("-l") ? list(call) : cmd(service, call);
    }

    private int cmd(String service, Call call) throws IOException, InterruptedException {
        if (!exists(service)) {
            return call.fail(NO_SERVICE_STATUS, "cmd: Can't find service: " + service);
        }
        Map<String, Command> verbs = phone.registry.cmds.get(service);
        if (verbs == null) {
            return call.fail(0, "No shell command implementation.");
        }
        String verb = call.peekArg();
        Command command = select(verbs, call);
        if (command == null) {
            call.say("Unknown command: " + verb);
            return 255;
        }
        try {
            return command.run(call) & 0xff;
        } catch (IllegalArgumentException | IllegalStateException | SecurityException e) {
            String which = phone.api() >= 30 ? " '" + verb + "'" : "";
            return call.fail(255,
                    "\nException occurred while executing" + which + ":\n" + e
                            + "\n\tat android.os.ShellCommand.exec(ShellCommand.java:38)");
        }
    }

    /** The handler of the next word, which is then consumed, else the one for any; or null. */
    private static Command select(Map<String, Command> handlers, Call call) {
        boolean named = call.peekArg() != null && handlers.containsKey(call.peekArg());
        return handlers.get(named ? call.nextArg() : Registry.ANY);
    }

    private int dumpsys(Call call) throws IOException, InterruptedException {
        if (List.of("-t", "-T").contains(String.valueOf(call.peekArg()))) {
            call.nextArg();
            call.nextArg();
        }
        String service = call.nextArg();
        if (service == null || service.equals("-l")) {
            return list(call);
        }
        if (!exists(service)) {
            return call.fail(0, "Can't find service: " + service);
        }
        Command section = select(phone.registry.dumps.getOrDefault(service, Map.of()), call);
        if (section == null) {
            return call.fail(
                    1, "dumpsys: not simulated: " + service + " " + String.join(" ", call.rest()));
        }
        section.run(call);
        return 0;
    }

    private int service(Call call) {
        String verb = String.valueOf(call.nextArg());
        if (verb.equals("check") && call.peekArg() != null) {
            String name = call.nextArg();
            return call.say("Service " + name + ": " + (exists(name) ? "found" : "not found"));
        }
        if (!verb.equals("list")) {
            return call.fail(10, "service: only list and check are simulated");
        }
        call.say("Found " + services().size() + " services:");
        int index = 0;
        for (String name : services()) {
            call.say(index++ + "\t" + name + ": []");
        }
        return 0;
    }
}
