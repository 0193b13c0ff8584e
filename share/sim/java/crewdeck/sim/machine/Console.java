package crewdeck.sim.machine;

import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.ConsoleCommand;
import crewdeck.sim.phone.ConsoleCommand.Refusal;
import crewdeck.sim.phone.Faults;
import crewdeck.sim.phone.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/** An emulator's console. */
final class Console {
    private static final String WELCOME = "Android Console: type 'help' for a list of commands";
    private static final String WRONG_TOKEN =
            "KO: authentication token does not match ~/.emulator_console_auth_token\n";
    private static final int MAX_LINE = 4095;

    private final Device device;
    private final Path tokenFile;
    private final String token;
    private final Map<String, ConsoleCommand> beforeAuth;
    private final Map<String, ConsoleCommand> own;

    Console(Device device, Avd avd, Quickboot quickboot, Map<String, String> environment,
            Path discovery) throws IOException {
        this.device = device;
        tokenFile = Path.of(environment.getOrDefault("HOME", System.getenv("HOME")),
                ".emulator_console_auth_token");
        token = token(tokenFile);
        beforeAuth = Map.of("ping", rest -> "I am alive!", "avd name", rest -> avd.name());
        own = Map.of("avd id",
                rest
                -> avd.name(),
                "avd path",
                rest
                -> avd.folder().toString(),
                "avd discoverypath",
                rest
                -> discovery.toString(),
                "avd status",
                rest
                -> "virtual device is running",
                "avd snapshot save", quickboot::save, "avd snapshot load", quickboot::load,
                "avd snapshot delete", quickboot::delete);
    }

    /** An empty file turns authentication off. */
    private static synchronized String token(Path file) throws IOException {
        if (!Files.exists(file)) {
            Files.writeString(file, UUID.randomUUID().toString().substring(0, 16));
            Files.setAttribute(file, "unix:mode", 0600);
        }
        return Files.readString(file).trim();
    }

    void serve(Connection client) throws IOException, InterruptedException {
        device.end.thenRun(() -> Threads.run(client::close));
        boolean trusted = token.isEmpty();
        send(client, ok(trusted ? WELCOME : challenge()));
        BufferedReader lines =
                new BufferedReader(new InputStreamReader(client.in(), StandardCharsets.UTF_8));
        for (String line; (line = lines.readLine()) != null && !line.matches("quit|exit");) {
            if (!trusted && line.startsWith("auth ")) {
                trusted = line.substring("auth ".length()).equals(token);
                send(client, trusted ? ok(WELCOME) : WRONG_TOKEN);
            } else if (!line.isBlank() && !serveLine(client, line.stripLeading(), trusted)) {
                return;
            }
        }
    }

    private String challenge() {
        return "Android Console: Authentication required\n"
                + "Android Console: type 'auth <auth_token>' to authenticate\n"
                + "Android Console: you can find your <auth_token> in \n'" + tokenFile + "'";
    }

    /** False when the connection is to end. */
    private boolean serveLine(Connection client, String line, boolean trusted)
            throws IOException, InterruptedException {
        String subject = "console " + line;
        Faults faults = device.faults();
        device.note("console", line);
        faults.delay(subject);
        Optional<Faults.Fault> failure = faults.take("fail", subject);
        if (failure.isPresent()) {
            send(client, "KO: " + failure.get().value() + "\n");
        } else if (faults.strikes("ignore", subject)) {
            send(client, ok(""));
        } else if (faults.strikes("stall", subject)) {
            client.in().transferTo(OutputStream.nullOutputStream());
        } else if (trusted && line.equals("kill")) {
            send(client, "OK: killing emulator, bye bye\nOK\n");
            device.end.complete(Device.End.SHUT_DOWN);
        } else {
            String answer = answer(line, trusted);
            if (faults.strikes("truncate", subject)) {
                return false;
            }
            send(client, answer);
        }
        return true;
    }

    private String answer(String line, boolean trusted) throws IOException, InterruptedException {
        SortedMap<String, ConsoleCommand> commands = new TreeMap<>(beforeAuth);
        if (trusted) {
            commands.putAll(own);
            commands.putAll(device.phone().registry.consoleCommands);
        }
        String name = "";
        String rest = line.length() > MAX_LINE ? "?" : line;
        while (!commands.containsKey(name.trim())) {
            String[] split = rest.split("[ \t]+", 2);
            if (rest.isEmpty() || under(commands, name + split[0] + " ").isEmpty()) {
                return help(commands, name, rest);
            }
            name += split[0] + " ";
            rest = split.length > 1 ? split[1] : "";
        }
        try {
            return ok(commands.get(name.trim()).run(rest));
        } catch (Refusal refusal) {
            return "KO: " + refusal.getMessage() + "\n";
        }
    }

    /** The words that may follow these, or one empty word where a command is complete. */
    private static List<String> under(Map<String, ConsoleCommand> commands, String words) {
        return commands.keySet()
                .stream()
                .filter(name -> (name + " ").startsWith(words))
                .map(name -> (name + " ").substring(words.length()).split(" ")[0])
                .distinct()
                .toList();
    }

    private static String help(Map<String, ConsoleCommand> commands, String words, String rest) {
        String list = "\n    " + String.join("\n    ", under(commands, words)) + "\n\n";
        if (words.isEmpty()) {
            return rest.equals("help") ? ok("Android console commands:" + list)
                                       : "KO: unknown command, try 'help'\n";
        }
        return "available sub-commands:" + list
                + (rest.isEmpty() ? "KO: missing sub-command\n" : "KO:  bad sub-command\n");
    }

    private static String ok(String lines) {
        return lines + (lines.isEmpty() || lines.endsWith("\n") ? "" : "\n") + "OK\n";
    }

    private static void send(Connection client, String text) throws IOException {
        client.out().write(text.replaceAll("\r?\n", "\r\n").getBytes(StandardCharsets.UTF_8));
    }
}
