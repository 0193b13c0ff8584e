package crewdeck.sim.system;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Command;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.phone.Threads;
import crewdeck.sim.system.Packages.Installed;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The rest of `pm`, and `dumpsys package`. */
public final class PackageCommands extends Service {
    private static final List<String> LIST_OPTIONS =
            List.of("-a", "-d", "-e", "-f", "-i", "-s", "-u", "-U", "-3", "--show-versioncode");

    private final Packages packages = phone.service(Packages.class);
    private Command permissions;

    public PackageCommands(Phone phone) {
        super(phone);
    }

    /** What answers `pm list permissions`. */
    public void listPermissionsWith(Command command) {
        permissions = command;
    }

    @Override
    protected void register(Registry registry) {
        registry.cmd("package", "list", this::list);
        registry.cmd("package", "path", this::path);
        registry.cmd("package", "clear", this::clear);
        registry.cmd("package", "uninstall", this::uninstall);
        registry.cmd("package", "resolve-activity", call -> resolve(call, false));
        registry.cmd("package", "query-activities", call -> resolve(call, true));
        registry.dumpsys("package", this::dump);
    }

    @Override
    protected void boot() {
        for (String name : List.of("android", "com.android.shell")) {
            if (packages.find(name).isEmpty()) {
                String apk = name.equals("android") ? "/system/framework/framework-res.apk"
                                                    : "/system/priv-app/Shell/Shell.apk";
                Threads.run(
                        () -> packages.add(Manifest.of(name, null, ""), List.of(apk), true, true));
            }
        }
    }

    /** The options given, or null after an unknown one has been reported. */
    private static Set<String> options(Call call, List<String> known) {
        Set<String> given = new HashSet<>();
        for (String option; (option = call.nextOption()) != null;) {
            if (option.equals("--user")) {
                call.nextArgRequired();
            } else if (!known.contains(option)) {
                call.say("Error: Unknown option: " + option);
                return null;
            }
            given.add(option);
        }
        return given;
    }

    private int list(Call call) throws IOException, InterruptedException {
        String type = String.valueOf(call.nextArg());
        if (type.equals("permissions")) {
            return permissions.run(call);
        }
        if (!type.matches("packages?")) {
            call.say("Error: unknown list type '" + type + "'");
            return 255;
        }
        Set<String> options = options(call, LIST_OPTIONS);
        if (options == null) {
            return 255;
        }
        String filter = call.peekArg() == null ? "" : call.nextArg();
        for (Installed app : packages.all()) {
            if (app.name().contains(filter) && !options.contains(app.system() ? "-3" : "-s")
                    && !options.contains("-d")) {
                call.say("package:" + (options.contains("-f") ? apks(app).get(0) + "=" : "")
                        + app.name()
                        + (options.contains("--show-versioncode")
                                        ? " versionCode:" + app.manifest().versionCode()
                                        : "")
                        + (options.contains("-i") ? "  installer=null" : "")
                        + (options.contains("-U") ? " uid:" + app.uid() : ""));
            }
        }
        return 0;
    }

    private static List<String> apks(Installed app) {
        return app.apks().isEmpty() ? List.of("/data/app/" + app.name() + "-1/base.apk")
                                    : app.apks();
    }

    private int path(Call call) {
        options(call, List.of());
        Optional<Installed> app = packages.find(call.nextArgRequired());
        app.ifPresent(found -> apks(found).forEach(apk -> call.say("package:" + apk)));
        return app.isPresent() ? 0 : 1;
    }

    private int clear(Call call) throws IOException {
        if (options(call, List.of()) == null) {
            return 1;
        }
        if (call.peekArg() == null) {
            return call.fail(1, "Error: no package specified");
        }
        Optional<Installed> app = packages.find(call.nextArg());
        if (app.isEmpty()) {
            return call.fail(1, "Failed");
        }
        packages.clear(app.get());
        return call.say("Success");
    }

    private int uninstall(Call call) throws IOException {
        if (options(call, List.of("-k")) == null) {
            return 1;
        }
        String name = call.nextArg();
        Installed app = name == null ? null : packages.find(name).orElse(null);
        if (app == null || app.system()) {
            call.say(name == null ? "Error: package name not specified"
                                  : "Failure [DELETE_FAILED_INTERNAL_ERROR]");
            return 1;
        }
        packages.remove(app);
        return call.say("Success");
    }

    private int resolve(Call call, boolean all) {
        Set<String> given = new HashSet<>();
        Intent intent = Intent.parse(call, option -> {
            given.add(option);
            return option.equals("--user") ? call.nextArg() != null
                                           : option.matches("--brief|--components");
        });
        List<String> names = new ArrayList<>();
        packages.resolve(intent, false).forEach(found -> names.add(found.shortName()));
        if (names.isEmpty()) {
            return call.say(all ? "No activities found" : "No activity found");
        }
        boolean bare = given.contains("--components");
        if (!bare && !given.contains("--brief")) {
            return call.fail(1, "pm: only --brief and --components are simulated");
        }
        String detail =
                "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false";
        if (!all) {
            // With several to choose from, Android answers with its chooser.
            return call.say((bare ? "" : detail + "\n")
                    + (names.size() > 1 ? "android/com.android.internal.app.ResolverActivity"
                                        : names.get(0)));
        }
        if (!bare) {
            call.say(names.size() + " activities found:");
        }
        for (int i = 0; i < names.size(); i++) {
            call.say((bare ? "" : "  Activity #" + i + ":\n    " + detail + "\n    ")
                    + names.get(i));
        }
        return 0;
    }

    private int dump(Call call) {
        String name = "packages".equals(call.peekArg()) ? null : call.nextArg();
        List<Installed> apps =
                name == null ? packages.all() : packages.find(name).stream().toList();
        if (apps.isEmpty()) {
            return call.say("Unable to find package: " + name);
        }
        call.say("Packages:");
        apps.forEach(app -> dump(call, app));
        return 0;
    }

    private void dump(Call call, Installed app) {
        Manifest manifest = app.manifest();
        String flags = (app.system() ? " SYSTEM" : "")
                + (manifest.debuggable() ? " DEBUGGABLE" : "") + " HAS_CODE ALLOW_CLEAR_USER_DATA"
                + ("false".equals(manifest.application().get("allowBackup")) ? ""
                                                                             : " ALLOW_BACKUP");
        call.say("  Package [" + app.name() + "] ("
                + Integer.toHexString(app.name().hashCode() >>> 4) + "):");
        call.say((phone.api() >= 34 ? "    appId=" : "    userId=") + app.uid());
        call.say("    codePath=" + apks(app).get(0).replaceFirst("/[^/]*$", ""));
        call.say("    versionCode=" + manifest.versionCode() + " minSdk=" + manifest.minSdk()
                + " targetSdk=" + manifest.targetSdk());
        call.say("    versionName=" + manifest.root().get("versionName"));
        call.say("    flags=[" + flags + " ]");
        call.say("    dataDir=/data/user/0/" + app.name());
        call.say("    lastUpdateTime=" + time(app.lastUpdateTime()));
        call.say("    pkgFlags=[" + flags + " ]");
        if (!manifest.permissions().isEmpty()) {
            call.say("    requested permissions:\n      "
                    + String.join("\n      ", manifest.permissions()));
        }
        call.say("    User 0: ceDataInode=" + app.uid()
                + " installed=true hidden=false suspended=false"
                + " stopped=false notLaunched=false enabled=0 instant=false virtual=false");
        packages.dumpAdditions(app, call.out);
    }

    private static String time(long millis) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss")
                .format(Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
    }
}
