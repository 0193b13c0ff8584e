package crewdeck.sim.system;

import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The reasons for which Android turns an installation down. */
record InstallRules(Phone phone, Set<String> options) {
    static final String BYPASS = "--bypass-low-target-sdk-block";

    static final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        Failure(String code, String detail) {
            super("INSTALL_" + code + ": " + detail);
        }
    }

    /** The APKs in a session's folder, the base first. */
    List<Apk> admit(Path folder) throws Failure, IOException {
        List<Apk> apks = new ArrayList<>();
        for (Path file : Trees.list(folder)) {
            Apk apk = parse(file);
            apks.add(apk.split() == null ? 0 : apks.size(), apk);
        }
        checkSet(apks);
        checkDevice(apks);
        checkUpdate(apks.get(0).manifest());
        return apks;
    }

    private Apk parse(Path file) throws Failure {
        String path = "/" + phone.storage.root().relativize(file);
        Apk apk;
        try {
            apk = Apk.read(file);
        } catch (IOException e) {
            throw new Failure("PARSE_FAILED_NOT_APK",
                    "Failed to parse " + path + ": Failed to load asset path " + path);
        }
        if (!String.valueOf(apk.manifest().packageName()).matches("\\w+(\\.\\w+)+")) {
            throw new Failure("PARSE_FAILED_BAD_PACKAGE_NAME", "Invalid manifest package");
        }
        if (!apk.signed()) {
            throw new Failure("PARSE_FAILED_NO_CERTIFICATES",
                    "Failed to collect certificates from " + path
                            + ": Attempt to get length of null array");
        }
        return apk;
    }

    private static void checkSet(List<Apk> apks) throws Failure {
        if (apks.isEmpty() || apks.get(0).split() != null) {
            throw new Failure("FAILED_INVALID_APK", "Full install must include a base package");
        }
        Manifest base = apks.get(0).manifest();
        List<String> seen = new ArrayList<>();
        for (Apk apk : apks) {
            String name = apk.manifest().packageName();
            if (seen.contains(apk.split())) {
                throw new Failure("FAILED_INVALID_APK",
                        "Split " + apk.split() + " was defined multiple times");
            }
            if (!name.equals(base.packageName())) {
                throw new Failure("FAILED_INVALID_APK",
                        apk.file().getFileName() + " package " + name + " inconsistent with "
                                + base.packageName());
            }
            seen.add(apk.split());
        }
        boolean needsSplits = "true".equals(base.root().get("isSplitRequired"))
                || !base.root().get("requiredSplitTypes", "").isEmpty();
        if (needsSplits && apks.size() == 1) {
            throw new Failure("FAILED_MISSING_SPLIT", "Missing split for " + base.packageName());
        }
    }

    private void checkDevice(List<Apk> apks) throws Failure {
        Manifest base = apks.get(0).manifest();
        int leastTarget = phone.api() >= 35 ? 24 : phone.api() == 34 ? 23 : 0;
        List<String> abis = apks.stream().flatMap(apk -> apk.abis().stream()).toList();
        if (base.minSdk() > phone.api()) {
            throw new Failure("FAILED_OLDER_SDK",
                    "Requires newer sdk version #" + base.minSdk() + " (current version is #"
                            + phone.api() + ")");
        }
        if (base.targetSdk() < leastTarget && !options.contains(BYPASS)) {
            throw new Failure("FAILED_DEPRECATED_SDK_VERSION",
                    "App package must target at least SDK version " + leastTarget + ", but found "
                            + base.targetSdk());
        }
        if ("true".equals(base.application().get("testOnly")) && !options.contains("-t")) {
            throw new Failure("FAILED_TEST_ONLY",
                    "Failed to install test-only apk. Did you forget to add -t?");
        }
        if (!abis.isEmpty() && !abis.contains(phone.image.abi())) {
            throw new Failure(
                    "FAILED_NO_MATCHING_ABIS", "Failed to extract native libraries, res=-113");
        }
        if (phone.faults.strikes("disk-full")) {
            throw new Failure(
                    "FAILED_INSUFFICIENT_STORAGE", "Failed to override installation location");
        }
    }

    private void checkUpdate(Manifest update) throws Failure {
        Packages.Installed old =
                phone.service(Packages.class).find(update.packageName()).orElse(null);
        if (old == null) {
            return;
        }
        if (options.contains("-R")) {
            throw new Failure("FAILED_ALREADY_EXISTS",
                    "Attempt to re-install " + old.name() + " without first uninstalling.");
        }
        boolean mayDowngrade =
                options.contains("-d") && (phone.image.debuggable() || old.manifest().debuggable());
        if (update.versionCode() < old.manifest().versionCode() && !mayDowngrade) {
            throw new Failure("FAILED_VERSION_DOWNGRADE",
                    "Downgrade detected: Update version code " + update.versionCode()
                            + " is older than current " + old.manifest().versionCode());
        }
    }
}
