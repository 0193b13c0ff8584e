import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * LinkCheck MEMBERS API JAR CLASSES...: every class and member of Android that the classes use, and
 * every reflective one that MEMBERS lists for that API level, must be in the jar. The jars hold no
 * java.* classes, so those go unchecked.
 */
public final class LinkCheck {
    /** As "CLASS" or "CLASS NAME DESCRIPTOR". */
    private final Set<String> used = new TreeSet<>();
    private final List<Path> roots = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        LinkCheck check = new LinkCheck();
        List<String> listed = Files.readAllLines(Path.of(args[0]));
        check.roots.add(FileSystems.newFileSystem(Path.of(args[2])).getPath("/"));
        for (String folder : List.of(args).subList(3, args.length)) {
            check.roots.add(Path.of(folder));
            try (Stream<Path> files = Files.walk(Path.of(folder))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    check.addUses(new ClassFile(file), listed);
                }
            }
        }
        check.applyList(listed, Integer.parseInt(args[1]));
        check.used.removeIf(use -> use.startsWith("java/") || use.startsWith("["));
        for (String use : check.used) {
            String[] parts = use.split(" ", 2);
            if (!check.exists(parts[0], parts.length > 1 ? parts[1] : null)) {
                check.problems.add("missing: " + use);
            }
        }
        check.problems.forEach(problem -> System.out.println("API " + args[1] + ": " + problem));
        System.out.println("API " + args[1] + ": " + check.used.size() + " classes and members, "
                + check.problems.size() + " problems");
        System.exit(check.problems.isEmpty() ? 0 : 1);
    }

    /** Any string in a class that reflects may be a name, so the list has to account for it. */
    private void addUses(ClassFile file, List<String> listed) {
        used.addAll(file.uses);
        if (file.uses.stream().anyMatch(
                    use -> use.matches("java/lang/Class (forName|get\\w*(Method|Field)) .*"))) {
            for (String text : file.strings) {
                if (listed.stream().noneMatch(
                            line -> List.of(line.split(" +")).contains(text.replace('.', '/')))) {
                    problems.add("not in the list of reflective members: " + text);
                }
            }
        }
    }

    private void applyList(List<String> listed, int api) {
        for (String line : listed) {
            String[] parts = line.split(" +", 4);
            if (parts[0].equals("guarded") || parts[0].equals("reflective")) {
                if (api < Integer.parseInt(parts[1]) || api > Integer.parseInt(parts[2])) {
                    used.remove(parts[3]);
                } else if (parts[0].equals("reflective")) {
                    used.add(parts[3]);
                }
            }
        }
    }

    private boolean exists(String className, String member) throws IOException {
        for (Path root : roots) {
            Path path = root.resolve(className + ".class");
            if (Files.exists(path)) {
                ClassFile file = new ClassFile(path);
                boolean found = member == null || file.members.contains(member);
                for (String parent : file.parents) {
                    found = found || !member.startsWith("<") && exists(parent, member);
                }
                return found;
            }
        }
        return className.startsWith("java/") && inJdk(className, member.split(" ")[0]);
    }

    private static boolean inJdk(String className, String name) {
        try {
            return Stream.of(Class.forName(className.replace('/', '.')).getMethods())
                    .anyMatch(method -> method.getName().equals(name));
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** The names in a class file, which is read and not loaded, since it may be too new to load. */
    private static final class ClassFile {
        private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, FIELD = 9,
                                 INTERFACE_METHOD = 11;
        /** The size of a constant after its tag. */
        private static final int[] SIZES = {
                0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

        final Set<String> members = new HashSet<>();
        final List<String> parents = new ArrayList<>(), uses = new ArrayList<>(),
                           strings = new ArrayList<>();
        private final DataInputStream in;
        private final String[] texts;
        private final int[] tags, first, second;

        ClassFile(Path path) throws IOException {
            in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(path)));
            in.skipNBytes(8);
            texts = new String[in.readUnsignedShort()];
            tags = new int[texts.length];
            first = new int[texts.length];
            second = new int[texts.length];
            readConstants();
            collectUses();
            in.skipNBytes(4);
            parents.add(texts[first[in.readUnsignedShort()]]);
            for (int count = in.readUnsignedShort(); count > 0; count--) {
                parents.add(texts[first[in.readUnsignedShort()]]);
            }
            readMembers();
            readMembers();
        }

        private void readConstants() throws IOException {
            for (int i = 1; i < tags.length; i += tags[i] == LONG || tags[i] == DOUBLE ? 2 : 1) {
                tags[i] = in.readUnsignedByte();
                int size = SIZES[tags[i]];
                if (tags[i] == UTF8) {
                    texts[i] = in.readUTF();
                } else if (size == 2 || size == 4) {
                    first[i] = in.readUnsignedShort();
                    second[i] = size == 4 ? in.readUnsignedShort() : 0;
                } else {
                    in.skipNBytes(size);
                }
            }
        }

        private void collectUses() {
            for (int i = 1; i < tags.length; i++) {
                if (tags[i] == CLASS) {
                    uses.add(texts[first[i]]);
                } else if (tags[i] == STRING) {
                    strings.add(texts[first[i]]);
                } else if (tags[i] >= FIELD && tags[i] <= INTERFACE_METHOD) {
                    uses.add(texts[first[first[i]]] + " " + texts[first[second[i]]] + " "
                            + texts[second[second[i]]]);
                }
            }
        }

        private void readMembers() throws IOException {
            for (int count = in.readUnsignedShort(); count > 0; count--) {
                in.skipNBytes(2);
                members.add(texts[in.readUnsignedShort()] + " " + texts[in.readUnsignedShort()]);
                for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                    in.skipNBytes(2);
                    in.skipNBytes(in.readInt());
                }
            }
        }
    }
}
