package crewdeck.sim.machine;

import crewdeck.sim.phone.Hardware;
import crewdeck.sim.phone.State;
import crewdeck.sim.phone.Trees;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;

/** A phone in one file. Phones that load one that is not `sound` stay offline. */
record Snapshot(Hardware hardware, State state, List<Entry> files, boolean sound)
        implements Serializable {
    /** A link has a target, a file has contents, and a folder has neither. */
    record Entry(String path, int mode, String target, byte[] contents) implements Serializable {}

    /** The folders that change as a phone is used. */
    static final List<String> KEPT = List.of("data", "storage");

    static List<Entry> filesUnder(Path root) throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (String folder : KEPT) {
            collect(root, root.resolve(folder), entries);
        }
        return entries;
    }

    private static void collect(Path root, Path path, List<Entry> entries) throws IOException {
        String name = root.relativize(path).toString();
        if (Files.isSymbolicLink(path)) {
            entries.add(new Entry(name, 0, Files.readSymbolicLink(path).toString(), null));
        } else if (Files.isRegularFile(path) || Files.isDirectory(path)) {
            entries.add(new Entry(name, (Integer) Files.getAttribute(path, "unix:mode") & 0777,
                    null, Files.isDirectory(path) ? null : Files.readAllBytes(path)));
            for (Path child : Trees.list(path)) {
                collect(root, child, entries);
            }
        }
    }

    void restoreFiles(Path root) throws IOException {
        for (String folder : KEPT) {
            Trees.remove(root.resolve(folder));
        }
        for (Entry entry : files) {
            Path path = root.resolve(entry.path);
            if (entry.target != null) {
                Files.createSymbolicLink(path, Path.of(entry.target));
            } else if (entry.contents != null) {
                Files.setAttribute(Files.write(path, entry.contents), "unix:mode", entry.mode);
            } else {
                Files.createDirectories(path);
            }
        }
    }

    Snapshot diskOnly() {
        return new Snapshot(hardware, state.afterPowerCycle(), files, true);
    }

    void write(Path file) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.createDirectories(file.getParent());
        Files.write(draft, bytes());
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The phone is not paused for this, so a service that changes meanwhile means another try. */
    private byte[] bytes() {
        while (true) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(this);
                out.flush();
                return bytes.toByteArray();
            } catch (ConcurrentModificationException e) {
                Thread.yield();
            } catch (IOException e) {
                throw new IllegalStateException("a service keeps state that cannot be saved", e);
            }
        }
    }

    /** Null if the file is missing or is no snapshot. */
    static Snapshot read(Path file) {
        try (ObjectInputStream in = new ObjectInputStream(
                     new BufferedInputStream(Files.newInputStream(file)))) {
            return (Snapshot) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            return null;
        }
    }
}
