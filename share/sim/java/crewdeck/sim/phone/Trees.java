package crewdeck.sim.phone;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Whole folders on the host. Links are never followed. */
public final class Trees {
    private Trees() {}

    /** The entries of a folder, sorted; none if it is not a folder. */
    public static List<Path> list(Path folder) throws IOException {
        if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }

    /** A missing tree is no error. */
    public static void remove(Path tree) throws IOException {
        if (Files.isDirectory(tree, LinkOption.NOFOLLOW_LINKS)) {
            tree.toFile().setReadable(true);
            tree.toFile().setWritable(true);
            tree.toFile().setExecutable(true);
        }
        for (Path entry : list(tree)) {
            remove(entry);
        }
        Files.deleteIfExists(tree);
    }
}
