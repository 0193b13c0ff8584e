package crewdeck.sim.shell;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Shell;
import crewdeck.sim.phone.Storage;
import crewdeck.sim.phone.Trees;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One bubblewrap or proot, in which one user of one phone runs shells. */
final class Sandbox {
    private static final List<String> DEVICES =
            List.of("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom");

    private final int uid;
    private final Path folder;
    private final ServerSocketChannel commands;
    private final Process process;

    /** `folder` is for its own use, and relative, so that its sockets' addresses are short. */
    Sandbox(Phone phone, Toolchain tools, int uid, Path folder, Connection.Handler onCommand)
            throws IOException {
        this.uid = uid;
        this.folder = folder;
        Files.createDirectories(folder.resolve("socket"));
        Files.createDirectory(
                folder.resolve("closed"), PosixFilePermissions.asFileAttribute(Set.of()));
        commands = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                           .bind(UnixDomainSocketAddress.of(folder.resolve("socket/commands")));
        Link.serve(commands, onCommand);

        List<String> words = tools.usesProot() ? proot(phone) : bubblewrap(phone);
        bind(words, tools, tools.bin(phone.registry.commands.keySet()), "/system/bin");
        for (Path libraries : Trees.list(tools.libraries())) {
            bind(words, tools, libraries, "/" + libraries.getFileName());
        }
        bind(words, tools, folder.resolve("socket"), "/dev/socket");
        for (String forbidden : uid == Call.ROOT_UID ? List.<String>of() : Storage.ROOT_ONLY) {
            bind(words, tools, folder.resolve("closed"), forbidden);
        }
        words.add("/system/bin/spawner");
        process = start(words);
    }

    private List<String> bubblewrap(Phone phone) throws IOException {
        String id = String.valueOf(uid);
        return new ArrayList<>(List.of(Toolchain.find("bwrap").toString(), "--unshare-all",
                "--unshare-user", "--uid", id, "--gid", id, "--hostname", "localhost", "--as-pid-1",
                "--bind", phone.storage.root().toString(), "/", "--dev", "/dev", "--chdir", "/"));
    }

    private List<String> proot(Phone phone) throws IOException {
        List<String> words = new ArrayList<>(List.of(Toolchain.find("proot").toString(), "-i",
                uid + ":" + uid, "-r", phone.storage.root().toString(), "-w", "/"));
        if (!Files.isWritable(Path.of("/dev"))) {
            DEVICES.forEach(device -> words.addAll(List.of("-b", device)));
            words.addAll(List.of("-b", "/dev/ptmx", "-b", "/dev/pts"));
            return words;
        }
        // The host's root could delete a bound device, so it gets copies.
        List<String> copy = new ArrayList<>(List.of("cp", "-an"));
        copy.addAll(DEVICES);
        copy.add(phone.storage.path("/dev").toString());
        new ProcessBuilder(copy).start().onExit().join();
        return words;
    }

    private static void bind(List<String> words, Toolchain tools, Path from, String to) {
        String host = from.toAbsolutePath().toString();
        words.addAll(tools.usesProot()
                        ? List.of("-b", host + ":" + to)
                        : List.of(to.startsWith("/dev") ? "--bind" : "--ro-bind", host, to));
    }

    private Process start(List<String> words) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(Map.of("PATH", "/system/bin", "HOME", "/", "SHELL", "/bin/sh",
                "USER", uid == Call.ROOT_UID ? "root" : "shell", "TMPDIR", "/data/local/tmp",
                "EXTERNAL_STORAGE", "/sdcard", "ANDROID_DATA", "/data", "ANDROID_ROOT", "/system",
                "PROOT_TMP_DIR", folder.toAbsolutePath().toString()));
        Process started = builder.start();
        StringBuilder said = new StringBuilder();
        for (String line; !"ready".equals(line = started.inputReader().readLine());) {
            if (line == null) {
                commands.close();
                throw new IOException("cannot confine the phone's shell:" + said);
            }
            said.append(' ').append(line);
        }
        return started;
    }

    /** Start a shell; the connection then carries its frames. */
    Link open(String mode, String directory, String command) throws IOException {
        Link link = Link.connect(UnixDomainSocketAddress.of(folder.resolve("socket/shells")));
        Frame.request(mode, directory, command).write(link.out());
        return link;
    }

    List<Shell.Process> processes() {
        List<Shell.Process> found = new ArrayList<>();
        collect(process.pid(), found);
        return found;
    }

    /** Walks down from the sandbox, since scanning the host's processes would take milliseconds. */
    private void collect(long pid, List<Shell.Process> found) {
        try {
            String line = proc(pid, "cmdline");
            if (pid != process.pid() && !line.isEmpty()
                    && !line.startsWith("/system/bin/spawner")) {
                String status = proc(pid, "status");
                found.add(new Shell.Process(innermost(status, "NSpid:"),
                        innermost(status, "NSpgid:"), uid, pid, List.of(line.split("\0"))));
            }
            for (String child : proc(pid, "task/" + pid + "/children").split(" ")) {
                if (!child.isEmpty()) {
                    collect(Long.parseLong(child), found);
                }
            }
        } catch (IOException e) {
            // It has just ended.
        }
    }

    private static String proc(long pid, String name) throws IOException {
        return new String(
                Files.readAllBytes(Path.of("/proc/" + pid, name)), StandardCharsets.UTF_8);
    }

    private static int innermost(String status, String field) {
        int end = status.indexOf('\n', status.indexOf(field));
        return Integer.parseInt(status.substring(status.lastIndexOf('\t', end) + 1, end));
    }

    void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
        commands.close();
        Trees.remove(folder);
    }
}
