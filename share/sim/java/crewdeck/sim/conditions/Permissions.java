package crewdeck.sim.conditions;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.PackageCommands;
import crewdeck.sim.system.Packages;
import crewdeck.sim.system.Packages.Installed;
import crewdeck.sim.system.Processes;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Runtime permissions. */
public final class Permissions extends Service {
    /** For each package, the permissions that were granted or refused since it was installed. */
    private static final class Decisions extends ConcurrentHashMap<String, Map<String, Boolean>> {
        private static final long serialVersionUID = 1;
    }

    private static final List<String> DANGEROUS =
            Stream.of("CAMERA", "RECORD_AUDIO", "CALL_PHONE", "ACCESS_FINE_LOCATION",
                          "ACCESS_COARSE_LOCATION", "ACCESS_BACKGROUND_LOCATION",
                          "ACCESS_MEDIA_LOCATION", "READ_CONTACTS", "WRITE_CONTACTS",
                          "READ_CALENDAR", "WRITE_CALENDAR", "READ_CALL_LOG", "WRITE_CALL_LOG",
                          "READ_EXTERNAL_STORAGE", "WRITE_EXTERNAL_STORAGE", "READ_SMS", "SEND_SMS",
                          "RECEIVE_SMS", "READ_MEDIA_AUDIO", "READ_MEDIA_IMAGES",
                          "READ_MEDIA_VIDEO", "READ_MEDIA_VISUAL_USER_SELECTED", "READ_PHONE_STATE",
                          "READ_PHONE_NUMBERS", "POST_NOTIFICATIONS", "BODY_SENSORS",
                          "ACTIVITY_RECOGNITION", "GET_ACCOUNTS", "BLUETOOTH_SCAN",
                          "BLUETOOTH_CONNECT", "BLUETOOTH_ADVERTISE")
                    .map(name -> "android.permission." + name)
                    .toList();

    private final Decisions decisions = phone.onDisk(Decisions.class, Decisions::new);
    private final Packages packages = phone.service(Packages.class);

    public Permissions(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.cmd("package", "grant", call -> decide(call, true));
        registry.cmd("package", "revoke", call -> decide(call, false));
        phone.service(PackageCommands.class).listPermissionsWith(Permissions::list);
        packages.onDump(this::dump);
        packages.onChange((change, app) -> {
            if (change != Packages.Change.REPLACED) {
                decisions.remove(app.name());
            }
            if (app.granted()
                    && (change == Packages.Change.ADDED || change == Packages.Change.REPLACED)) {
                runtime(app).forEach(name -> of(app).put(name, true));
            }
        });
    }

    /** Every runtime permission has a group, so none is listed without -g. */
    private static int list(Call call) {
        if (!call.rest().contains("-d") || !List.of("-d", "-g").containsAll(call.rest())) {
            return call.fail(1, "pm: only list permissions -d [-g] is simulated");
        }
        call.say("Dangerous Permissions:\n");
        if (call.rest().contains("-g")) {
            call.say("group:android.permission-group.UNDEFINED");
            DANGEROUS.forEach(name -> call.say("  permission:" + name));
            call.say("\nungrouped:");
        }
        return 0;
    }

    private static List<String> runtime(Installed app) {
        return app.manifest().permissions().stream().filter(DANGEROUS::contains).toList();
    }

    private Map<String, Boolean> of(Installed app) {
        return decisions.computeIfAbsent(app.name(), name -> new ConcurrentHashMap<>());
    }

    /**
     * Like some real images, this accepts a permission that the app never asked for, and does
     * nothing.
     */
    private int decide(Call call, boolean granted) {
        String name = call.nextArgRequired();
        String permission = call.nextArgRequired();
        Installed app = packages.find(name).orElseThrow(
                () -> new IllegalArgumentException("Unknown package: " + name));
        if (!DANGEROUS.contains(permission)) {
            throw new SecurityException("Permission " + permission + " requested by " + name
                    + " is not a changeable permission type");
        }
        if (runtime(app).contains(permission)
                && Boolean.TRUE.equals(of(app).put(permission, granted)) && !granted) {
            Processes processes = phone.service(Processes.class);
            processes.find(name).ifPresent(process -> processes.kill(process.pid(), 9));
        }
        return 0;
    }

    /** As just after installing: a permission has no flags, and so no line, until it is decided. */
    private void dump(Installed app, PrintStream out) {
        out.println("      runtime permissions:");
        for (String name : runtime(app)) {
            if (!of(app).containsKey(name) || phone.api() < 29 && !of(app).get(name)) {
                continue;
            }
            out.println("        " + name + ": granted=" + of(app).get(name)
                    + ", flags=[ USER_SENSITIVE_WHEN_GRANTED|USER_SENSITIVE_WHEN_DENIED]");
        }
    }
}
