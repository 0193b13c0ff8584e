package crewdeck.sim.phone;

import java.util.List;

/** What a phone runs on. It outlives reboots, each of which makes a new {@link Phone}. */
public interface Machine {
    String serial();

    Hardware hardware();

    /** False for a handset, which has no console and no route to 10.0.2.2. */
    boolean emulated();

    /** The emulator's command line, without the program's name. */
    List<String> arguments();

    /** Whether an emulator feature, such as WiFiPacketStream, is on after every -feature flag. */
    boolean feature(String name, boolean byDefault);

    /** Whether to take as long as real devices were measured to. */
    boolean measured();

    Faults faults();

    Storage storage();

    /** The phones that are running in this simulator, oldest first. */
    List<Phone> neighbours();

    Shell shell();

    /** Tell the history of something that the phone did. */
    void note(String kind, String what);

    /** Do what `simctl SERIAL WORDS...` does. */
    void pull(List<String> words);

    /** Drop the adb connection, end every shell, and come back as root or as the shell user. */
    void restartAdbd(boolean asRoot);

    void reboot();
}
