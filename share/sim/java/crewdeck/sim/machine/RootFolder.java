package crewdeck.sim.machine;

import crewdeck.sim.phone.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The file system of a phone that has never run. */
final class RootFolder {
    private static final List<String> FOLDERS = List.of("/data/app", "/data/local/tmp",
            "/data/system/users/0", "/data/user", "/dev/socket", "/mnt", "/proc", "/sys",
            "/storage/emulated/0/DCIM", "/storage/emulated/0/Download",
            "/storage/emulated/0/Pictures", "/system/bin", "/system/etc");
    private static final Map<String, String> LINKS = Map.of("/bin", "/system/bin", "/etc",
            "/system/etc", "/sdcard", "/storage/emulated/0", "/data/user/0", "/data/data");
    private static final Map<String, String> FILES = Map.of("/system/etc/ld.so.preload",
            "/system/bin/preload.so\n", "/system/etc/passwd",
            "root::0:0::/:/bin/sh\nsystem::1000:1000::/:/bin/sh\nshell::2000:2000::/:/bin/sh\n",
            "/system/etc/group", "root::0:\nsystem::1000:\nshell::2000:\n");

    private RootFolder() {}

    static Storage make(Path root) throws IOException {
        for (List<String> folders : List.of(FOLDERS, Storage.ROOT_ONLY)) {
            for (String folder : folders) {
                Files.createDirectories(Path.of(root + folder));
            }
        }
        for (Map.Entry<String, String> link : LINKS.entrySet()) {
            Files.createSymbolicLink(Path.of(root + link.getKey()), Path.of(link.getValue()));
        }
        for (Map.Entry<String, String> file : FILES.entrySet()) {
            Files.writeString(Path.of(root + file.getKey()), file.getValue());
        }
        return new Storage(root);
    }
}
