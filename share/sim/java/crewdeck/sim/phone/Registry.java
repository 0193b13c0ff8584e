package crewdeck.sim.phone;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What a phone answers to. A handler starts reading after the words that selected it. */
public final class Registry {
    /** The verb of a handler that takes whatever no other verb of its service does. */
    public static final String ANY = "";

    public final SortedMap<String, Command> commands = new TreeMap<>();
    public final SortedMap<String, Map<String, Command>> cmds = new TreeMap<>();
    public final SortedMap<String, Map<String, Command>> dumps = new TreeMap<>();
    public final SortedMap<String, Command> mainClasses = new TreeMap<>();
    public final SortedMap<String, Command> controls = new TreeMap<>();
    public final SortedMap<String, ConsoleCommand> consoleCommands = new TreeMap<>();
    public final SortedMap<String, Supplier<String>> files = new TreeMap<>();

    /** A program in /system/bin. It takes the place of a toybox applet of that name. */
    public void command(String name, Command command) {
        add(commands, name, command);
    }

    /**
     * `cmd SERVICE VERB`, which am, pm, wm, settings and appops also lead to. An unchecked
     * exception is reported as Android does, with status 255.
     */
    public void cmd(String service, String verb, Command command) {
        add(cmds.computeIfAbsent(service, name -> new TreeMap<>()), verb, command);
    }

    public void cmd(String service, Command command) {
        cmd(service, ANY, command);
    }

    /** `dumpsys SERVICE SECTION`. */
    public void dumpsys(String service, String section, Command command) {
        add(dumps.computeIfAbsent(service, name -> new TreeMap<>()), section, command);
    }

    public void dumpsys(String service, Command command) {
        dumpsys(service, ANY, command);
    }

    /** What `app_process DIR CLASS` runs, provided that CLASSPATH holds the class. */
    public void appProcess(String className, Command main) {
        add(mainClasses, className, main);
    }

    /** `simctl SERIAL VERB`: a lever for tests that no real phone has. */
    public void control(String verb, Command command) {
        add(controls, verb, command);
    }

    /** A console command by its full name, such as "power capacity". */
    public void console(String name, ConsoleCommand command) {
        add(consoleCommands, name, command);
    }

    /** A file under /proc or /sys, worked out each time that it is opened. */
    public void file(String path, Supplier<String> contents) {
        add(files, path, contents);
    }

    private static <T> void add(Map<String, T> table, String name, T handler) {
        if (table.putIfAbsent(name, handler) != null) {
            throw new IllegalStateException("two services offer \"" + name + "\"");
        }
    }
}
