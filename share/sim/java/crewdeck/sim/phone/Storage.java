package crewdeck.sim.phone;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** A phone's files: a scratch folder on the host that its shell sees as "/". */
public final class Storage {
    /** Folders that the shell user cannot enter. */
    public static final List<String> ROOT_ONLY =
            List.of("/data/anr", "/data/data", "/data/misc", "/data/system", "/data/tombstones");

    private static final int MAX_LINKS = 40;

    private final Path root;

    public Storage(Path root) {
        this.root = root;
    }

    public Path root() {
        return root;
    }

    /** Where a path of the phone is on the host. Neither links nor ".." lead out of the root. */
    public Path path(String absolute) {
        Deque<String> ahead = new ArrayDeque<>(Arrays.asList(absolute.split("/")));
        Path at = root;
        int links = 0;
        while (!ahead.isEmpty()) {
            String name = ahead.removeFirst();
            if (name.equals("..")) {
                at = at.equals(root) ? root : at.getParent();
            } else if (!Files.isSymbolicLink(at.resolve(name))) {
                at = name.equals(".") ? at : at.resolve(name);
            } else if (++links > MAX_LINKS) {
                throw new UncheckedIOException(new FileSystemLoopException(absolute));
            } else {
                Path target = readLink(at.resolve(name));
                at = target.isAbsolute() ? root : at;
                for (int i = target.getNameCount() - 1; i >= 0; i--) {
                    ahead.addFirst(target.getName(i).toString());
                }
            }
        }
        return at;
    }

    /** The same for a path that a caller gave, which may be relative or forbidden to it. */
    public Path path(Call.Caller caller, String name) throws AccessDeniedException {
        Path path = path(name.startsWith("/") ? name : caller.directory() + "/" + name);
        if (caller.uid() != Call.ROOT_UID
                && ROOT_ONLY.stream().anyMatch(folder -> path.startsWith(root + folder))) {
            throw new AccessDeniedException(name);
        }
        return path;
    }

    /** Write a file as the system does, making its folders. */
    public void write(String absolute, byte[] contents) {
        try {
            Path path = path(absolute);
            Files.createDirectories(path.getParent());
            Files.write(path, contents);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path readLink(Path link) {
        try {
            return Files.readSymbolicLink(link);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
