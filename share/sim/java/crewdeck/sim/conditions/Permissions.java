package crewdeck.sim.conditions;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.Packages;
import crewdeck.sim.system.Packages.Installed;
import crewdeck.sim.system.Processes;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Runtime permissions. */
public final class Permissions extends Service {
    /** For each package, the permissions that were granted or refused since it was installed. */
    private static final class Decisions extends ConcurrentHashMap<String, Map<String, Boolean>> {}

    private static final String DANGEROUS = "android\\.permission\\.(CAMERA|RECORD_AUDIO|CALL_PHONE"
            + "|ACCESS_(FINE|COARSE|BACKGROUND|MEDIA)_LOCATION|(READ|WRITE)_(CONTACTS|CALENDAR|CALL_LOG"
            + "|EXTERNAL_STORAGE)|(READ|SEND|RECEIVE)_SMS|READ_MEDIA_\\w+|READ_PHONE_(STATE|NUMBERS)"
            + "|POST_NOTIFICATIONS|BODY_SENSORS|ACTIVITY_RECOGNITION|GET_ACCOUNTS"
            + "|BLUETOOTH_(SCAN|CONNECT|ADVERTISE))";

    private final Decisions decisions = phone.onDisk(Decisions.class, Decisions::new);
    private final Packages packages = phone.service(Packages.class);

    public Permissions(Phone phone) {
        private static final long serialVersionUID = 1;

        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.cmd("package", "grant", call -> decide(call, true));
        registry.cmd("package", "revoke", call -> decide(call, false));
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

    private static List<String> runtime(Installed app) {
        return app.manifest()
                .permissions()
                .stream()
                .filter(name -> name.matches(DANGEROUS))
                .toList();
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
        if (!permission.matches(DANGEROUS)) {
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

    private void dump(Installed app, PrintStream out) {
        out.println("      runtime permissions:");
        for (String name : runtime(app)) {
            if (phone.api() < 29 && !of(app).getOrDefault(name, false)) {
                continue;
            }
            out.println("        " + name + ": granted=" + of(app).getOrDefault(name, false)
                    + ", flags=[ USER_SENSITIVE_WHEN_GRANTED|USER_SENSITIVE_WHEN_DENIED]");
        }
    }
}
