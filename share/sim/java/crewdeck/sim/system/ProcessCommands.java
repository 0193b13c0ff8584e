package crewdeck.sim.system;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.phone.Shell;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** ps, pidof, pgrep, pkill and signals, over Android's processes and the shell's real ones. */
public final class ProcessCommands extends Service {
    /** A process of either kind. */
    record Row(int pid, int uid, String name, String line) {}

    private static final int EPERM = 1;
    private static final int ESRCH = 3;
    private static final int GO_AHEAD = 255;
    private static final Map<String, Integer> SIGNALS =
            Map.of("HUP", 1, "INT", 2, "QUIT", 3, "ABRT", 6, "KILL", 9, "SEGV", 11, "TERM", 15);

    private final Processes processes = phone.service(Processes.class);

    public ProcessCommands(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.command(":kill", this::kill);
        registry.command("pidof", this::pidof);
        registry.command("ps", this::ps);
        registry.command("pgrep", call -> grep(call, false));
        registry.command("pkill", call -> grep(call, true));
    }

    List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        for (Shell.Process real : phone.machine.shell().processes()) {
            String name = real.words().get(0).replaceFirst(".*/", "");
            rows.add(new Row(real.pid(), real.uid(), name, String.join(" ", real.words())));
        }
        for (Processes.Process process : processes.all()) {
            rows.add(new Row(process.pid(), process.uid(), process.name(), process.name()));
        }
        return rows;
    }

    /** Asked by kill(2), with the pid and the signal. */
    private int kill(Call call) {
        int pid = Integer.parseInt(call.nextArg());
        int signal = Integer.parseInt(call.nextArg());
        // A child that has ended and is not yet reaped reads as gone, which no shell minds.
        for (Shell.Process real : phone.machine.shell().processes()) {
            if (real.uid() == call.caller.uid() && (real.pid() == pid || real.group() == -pid)) {
                return GO_AHEAD;
            }
        }
        return signal(call, pid, signal);
    }

    /** Signal a process that the caller's own kill(2) does not reach. */
    private int signal(Call call, int pid, int signal) {
        if (processes.all().stream().noneMatch(process -> process.pid() == pid)) {
            return ESRCH;
        }
        if (call.root() && signal != 0 && signal != SIGNALS.get("QUIT")) {
            processes.kill(pid, signal);
        }
        return call.root() ? 0 : EPERM;
    }

    private int pidof(Call call) {
        boolean single = "-s".equals(call.nextOption());
        List<String> pids = rows().stream()
                                    .filter(row -> call.rest().contains(row.name))
                                    .limit(single ? 1 : Long.MAX_VALUE)
                                    .map(row -> String.valueOf(row.pid))
                                    .toList();
        return pids.isEmpty() ? 1 : call.say(String.join(" ", pids));
    }

    private int grep(Call call, boolean kills) throws IOException {
        String flags = "";
        int signal = SIGNALS.get("TERM");
        while (call.rest().size() > 1) {
            String word = call.nextArg().replaceFirst("^-(SIG)?", "");
            if (word.matches("[fx]+")) {
                flags += word;
            } else if (kills && (word.matches("\\d\\d?") || SIGNALS.containsKey(word))) {
                signal = SIGNALS.containsKey(word) ? SIGNALS.get(word) : Integer.parseInt(word);
            } else {
                return call.fail(1, call.words().get(0) + ": Unknown option '" + word + "'");
            }
        }
        Pattern pattern = Pattern.compile(call.nextArgRequired());
        Predicate<String> test =
                flags.contains("x") ? pattern.asMatchPredicate() : pattern.asPredicate();
        int status = 1;
        for (Row row : rows()) {
            if (row.pid == call.caller.pid()
                    || !test.test(flags.contains("f") ? row.line : row.name)) {
                continue;
            }
            status = kills ? 0 : call.say(row.pid);
            if (kills && signal(call, row.pid, signal) == ESRCH
                    && (call.root() || row.uid == call.caller.uid())) {
                phone.machine.shell().run(row.uid, "/",
                        "kill -" + signal + " " + row.pid + " 2>/dev/null </dev/null", call);
            }
        }
        return status;
    }

    private int ps(Call call) {
        List<String> columns = new ArrayList<>();
        List<String> pids = new ArrayList<>();
        for (String option; (option = call.nextOption()) != null;) {
            if (option.equals("-o") || option.equals("-p")) {
                (option.equals("-o") ? columns : pids)
                        .addAll(List.of(call.nextArgRequired().split(",")));
            } else if (!option.matches("-[Aefw]")) {
                return call.fail(1, "ps: Unknown option '" + option.substring(1) + "'");
            } else if (call.peekArg() != null && call.peekArg().matches("[Aefw]*o?")) {
                if (call.nextArg().endsWith("o")) {
                    columns.addAll(List.of(call.nextArgRequired().split(",")));
                }
            }
        }
        if (columns.isEmpty()) {
            columns.addAll(
                    List.of("USER", "PID", "PPID", "VSZ", "RSS", "WCHAN", "ADDR", "S", "NAME"));
        }
        if (!columns.stream().allMatch(column -> column.endsWith("="))) {
            call.say(String.join(" ", columns).toUpperCase(Locale.ROOT).replace("=", ""));
        }
        for (Row row : rows()) {
            if (pids.isEmpty() || pids.contains(String.valueOf(row.pid))) {
                call.say(columns.stream()
                                 .map(column -> cell(row, column))
                                 .collect(Collectors.joining(" ")));
            }
        }
        return 0;
    }

    private static String cell(Row row, String column) {
        switch (column.replace("=", "").toUpperCase(Locale.ROOT)) {
            case "USER":
                return String.format("%-12s", userName(row.uid));
            case "UID":
                return String.format("%5d", row.uid);
            case "PID":
                return String.format("%5d", row.pid);
            case "NAME", "COMM", "CMD":
                return row.name;
            case "ARGS", "CMDLINE":
                return row.line;
            case "S":
                return "S";
            default:
                return "0";
        }
    }

    private static String userName(int uid) {
        return Map.of(0, "root", 1000, "system", 2000, "shell")
                .getOrDefault(uid, "u0_a" + (uid - 10_000));
    }
}
