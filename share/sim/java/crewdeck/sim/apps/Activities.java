package crewdeck.sim.apps;

import crewdeck.sim.fleet.Broadcasts;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.Component;
import crewdeck.sim.system.Display;
import crewdeck.sim.system.Framework;
import crewdeck.sim.system.Intent;
import crewdeck.sim.system.Log;
import crewdeck.sim.system.Packages;
import crewdeck.sim.system.Processes;
import crewdeck.sim.system.Settings;
import crewdeck.sim.views.Metrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The activity manager: the apps' processes, and their tasks, one to a package. */
public final class Activities extends Service {
    /** How a start went. The first two made an activity. */
    enum Start {
        COLD("COLD"),
        WARM("WARM"),
        TO_FRONT("HOT"),
        TO_TOP("UNKNOWN (0)");

        /** As `am start -W` reports it. */
        final String state;

        Start(String state) {
            this.state = state;
        }
    }

    private static final int CLEAR_TASK = 0x8000;
    /** On API 31, an app that starts this soon after a force-stop draws nothing. */
    private static final long BLACK_RELAUNCH_MS = 2000;

    private final Windows windows = phone.service(Windows.class);
    private final Packages packages = phone.service(Packages.class);
    private final Reports reports = phone.service(Reports.class);
    private final Log log = phone.service(Log.class);
    private final Map<Predicate<String>, Function<AppProcess, Program>> programs =
            new LinkedHashMap<>();
    private final Map<String, AppProcess> running = new HashMap<>();
    private final Map<String, Long> stoppedAt = new HashMap<>();
    private final List<Consumer<String>> stopListeners = new ArrayList<>();
    private Metrics configuration;
    private Component home;

    public Activities(Phone phone) {
        super(phone);
    }

    /** While registering: supply the code of the packages whose names pass the test. */
    public void offer(Predicate<String> packageName, Function<AppProcess, Program> program) {
        programs.put(packageName, program);
    }

    /** While registering: hear the name of each package that is force-stopped, running or not. */
    public void onStop(Consumer<String> listener) {
        stopListeners.add(listener);
    }

    /** The package whose activity is in front, if any is. */
    public Optional<String> foreground() {
        synchronized (windows) {
            return Optional.ofNullable(windows.top()).map(top -> top.component.packageName());
        }
    }

    /** Force-stop a package. The cause is in Android's words, such as "from pid 123". */
    public void stop(String packageName, String cause) {
        synchronized (windows) {
            packages.find(packageName)
                    .ifPresent(app
                            -> log.system('I', "ActivityManager",
                                    "Force stopping " + packageName + " appid=" + app.uid()
                                            + " user=0: " + cause));
            AppProcess process = running.get(packageName);
            if (process != null) {
                stoppedAt.put(packageName, Events.now());
                end(process, Reports.Exit.FORCE_STOP, 0,
                        "stop " + packageName + " due to " + cause);
            }
        }
        stopListeners.forEach(listener -> listener.accept(packageName));
    }

    @Override
    protected void register(Registry registry) {
        windows.keys.goHome = this::goHome;
        phone.service(Display.class).onChange(this::reconfigure);
        phone.service(Settings.class).onChange((table, name, value) -> reconfigure());
        packages.onChange(this::packageChanged);
        phone.service(Broadcasts.class).onBroadcast((intent, sender) -> closeAlerts(intent));
        registry.control("anr", call -> {
            showNotResponding(call.nextArgRequired(), "Input dispatching timed out");
            return 0;
        });
    }

    private String closeAlerts(Intent broadcast) {
        if ("android.intent.action.CLOSE_SYSTEM_DIALOGS".equals(broadcast.action)) {
            synchronized (windows) {
                windows.alerts.clear();
                windows.events.windowsChanged();
            }
        }
        return null;
    }

    private void packageChanged(Packages.Change change, Packages.Installed app) {
        switch (change) {
            case REPLACED:
                stop(app.name(), "installPackageLI");
                break;
            case CLEARED:
                stop(app.name(), "clear data");
                break;
            case REMOVED:
                stop(app.name(), "deletePackageX");
                reports.forget(app.name());
        }
    }

    /** The framework has started, or started again, with this as its home activity. */
    void begin(Component homeActivity) {
        synchronized (windows) {
            shutdown();
            home = homeActivity;
            configuration = windows.metrics();
            goHome();
        }
    }

    @Override
    protected void shutdown() {
        synchronized (windows) {
            home = null;
            List.copyOf(running.values()).forEach(this::remove);
            windows.alerts.clear();
        }
    }

    private void goHome() {
        if (home != null) {
            Intent intent = new Intent();
            intent.action = Intent.MAIN;
            intent.categories.add(Intent.HOME);
            running.values().forEach(process -> process.black = false);
            start(intent, home, false);
        }
    }

    private void reconfigure() {
        synchronized (windows) {
            if (home != null && !windows.metrics().equals(configuration)) {
                configuration = windows.metrics();
                List.copyOf(windows.activities)
                        .forEach(activity -> activity.process.run(activity::onConfiguration));
                windows.events.windowsChanged();
            }
        }
    }

    boolean canRun(String packageName) {
        return programs.keySet().stream().anyMatch(test -> test.test(packageName));
    }

    /** Start an activity of a package that can run. `restarted` says that -S just stopped it. */
    Start start(Intent intent, Component component, boolean restarted) {
        synchronized (windows) {
            log.system('I', "ActivityTaskManager",
                    "START u0 {" + intent.toString().replaceAll("^Intent \\{ | \\}$", "")
                            + "} from uid 2000");
            AppProcess process = running.get(component.packageName());
            boolean cold = process == null;
            process = cold ? launch(component, restarted) : process;
            if ((intent.flags & CLEAR_TASK) != 0) {
                windows.activities.removeAll(task(process));
            }
            List<Activity> task = task(process);
            boolean inFront = task.contains(windows.top());
            windows.activities.removeAll(task);
            windows.activities.addAll(task);
            windows.events.windowsChanged();
            if (!task.isEmpty() && reuse(task, intent, component)) {
                return inFront ? Start.TO_TOP : Start.TO_FRONT;
            }
            AppProcess owner = process;
            owner.run(() -> push(owner.program.activity(component), intent));
            return cold ? Start.COLD : Start.WARM;
        }
    }

    /** A single-task activity gets the intent. For the task's own intent, it is only raised. */
    private boolean reuse(List<Activity> task, Intent intent, Component component) {
        Activity root = task.get(0);
        boolean single = !component.element().get("launchMode", "0").matches("0|0x0+|standard");
        boolean same = Objects.equals(intent.action, root.intent.action)
                && Objects.equals(intent.data, root.intent.data)
                && intent.categories.equals(root.intent.categories);
        if (!root.component.equals(component) || !single && !same) {
            return false;
        }
        if (single) {
            windows.activities.removeAll(task.subList(1, task.size()));
            root.process.run(() -> root.onIntent(intent));
        }
        root.process.run(() -> windows.top().onResume());
        return true;
    }

    void push(Activity activity, Intent intent) {
        activity.intent = intent;
        windows.activities.add(activity);
        windows.events.windowsChanged();
        activity.onIntent(intent);
        activity.onResume();
    }

    void finish(Activity activity) {
        windows.activities.remove(activity);
        windows.events.windowsChanged();
    }

    private List<Activity> task(AppProcess process) {
        return new ArrayList<>(windows.activities.stream()
                                       .filter(activity -> activity.process == process)
                                       .toList());
    }

    private AppProcess launch(Component component, boolean restarted) {
        String name = component.packageName();
        AppProcess process = new AppProcess(phone, packages.find(name).orElseThrow());
        running.put(name, process);
        boolean tooSoon = restarted
                || stoppedAt.containsKey(name)
                        && Events.now() - stoppedAt.get(name) < phone.latency(BLACK_RELAUNCH_MS);
        process.black = phone.api() == 31 && tooSoon
                || component != home && phone.faults.strikes("black-relaunch", name);
        log.system('I', "ActivityManager",
                "Start proc " + process.entry.pid() + ":" + process.nameAndUser()
                        + " for next-top-activity {" + component.fullName() + "}");
        programs.forEach((test, program) -> {
            if (process.program == null && test.test(name)) {
                process.run(() -> process.program = program.apply(process));
            }
        });
        return process;
    }

    /** By its package or its pid. */
    Optional<AppProcess> process(String which) {
        synchronized (windows) {
            return running.values()
                    .stream()
                    .filter(p -> which.equals(p.app.name()) || which.equals("" + p.entry.pid()))
                    .findFirst();
        }
    }

    void killIfBackground(String packageName) {
        synchronized (windows) {
            if (!foreground().orElse("").equals(packageName)) {
                process(packageName)
                        .ifPresent(p -> end(p, Reports.Exit.KILL_BACKGROUND, 0, "kill background"));
            }
        }
    }

    void signalled(AppProcess process, int signal) {
        synchronized (windows) {
            end(process, Reports.Exit.SIGNALED, signal, null);
        }
    }

    void crash(AppProcess process, String trace) {
        synchronized (windows) {
            reports.crash(process, trace);
            for (Activity activity : task(process)) {
                log.system('W', "ActivityTaskManager",
                        "  Force finishing activity " + activity.component.shortName());
            }
            end(process, Reports.Exit.CRASH, 0, "crash");
        }
    }

    void notResponding(AppProcess process, String reason) {
        reports.anr(process, task(process).stream().findFirst().orElse(null), reason);
        showNotResponding(process.app.name(), reason);
    }

    /** Raise the dialog of an ANR, for any package. */
    public void showNotResponding(String packageName, String reason) {
        String label = packageName.equals("com.android.systemui") ? "System UI" : packageName;
        Window alert = SystemUi.notResponding(packageName, label, close -> {
            dismissAlerts(packageName);
            process(packageName)
                    .filter(process -> close)
                    .ifPresent(process
                            -> end(process, Reports.Exit.ANR, 0,
                                    "user request after error: " + reason));
        });
        synchronized (windows) {
            dismissAlerts(packageName);
            windows.alerts.add(alert);
        }
    }

    private void dismissAlerts(String packageName) {
        windows.alerts.removeIf(alert -> alert.name.endsWith(": " + packageName));
        windows.events.windowsChanged();
    }

    private void end(AppProcess process, Reports.Exit exit, int status, String description) {
        if (process.alive) {
            reports.exit(process, exit, status, description);
            remove(process);
            if (windows.top() == null && phone.service(Framework.class).running()) {
                goHome();
            }
        }
    }

    private void remove(AppProcess process) {
        process.alive = false;
        running.remove(process.app.name());
        phone.service(Processes.class).exit(process.entry);
        windows.activities.removeAll(task(process));
        dismissAlerts(process.app.name());
        windows.notifyAll();
        if (process.program != null) {
            process.program.died();
        }
    }
}
