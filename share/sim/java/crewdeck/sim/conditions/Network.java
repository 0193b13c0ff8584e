package crewdeck.sim.conditions;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.Settings;
import crewdeck.sim.system.Settings.Table;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The two radios, airplane mode, and which links are connected. */
public final class Network extends Service {
    /** In the order in which Android prefers them. */
    public enum Link {
        WIFI("wlan0", "10.0.2.16"),
        CELLULAR("eth0", "10.0.2.15");

        final String device;
        final String address;

        Link(String device, String address) {
            this.device = device;
            this.address = address;
        }
    }

    /** A connected link. It gets a new id each time that it comes up. */
    record Agent(Link link, int id, boolean metered) {}

    private static final class Saved implements Serializable {
        private static final long serialVersionUID = 1;

        boolean wifiMetered;
    }

    private static final long SWITCH_MS = 1500;
    private static final String WIFI_OFF_FOR_AIRPLANE = "3";
    /** Held while links change on any phone, since phones compete for one Wi-Fi address. */
    private static final Object AIR = new Object();

    private final Settings settings = phone.service(Settings.class);
    private final Saved saved = phone.onDisk(Saved.class, Saved::new);
    private final Map<Link, Agent> agents = new EnumMap<>(Link.class);
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile boolean airplane;
    private volatile boolean registered = true;
    private int lastId = 99;

    public Network(Phone phone) {
        super(phone);
    }

    /** The link that apps get. */
    public Optional<Link> active() {
        return agents().stream().findFirst().map(Agent::link);
    }

    public boolean online() {
        return active().isPresent();
    }

    /** Hear of every link that comes or goes. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    List<Agent> agents() {
        synchronized (AIR) {
            return List.copyOf(agents.values());
        }
    }

    /** Whether the modem has a cell to send data through. */
    void setRegistered(boolean value) {
        registered = value;
        changed();
    }

    /** Whether Wi-Fi leaves through netsimd, the one daemon that all such emulators share. */
    boolean sharesWifi() {
        return phone.machine.emulated() && phone.machine.feature("WiFiPacketStream", true);
    }

    @Override
    protected void register(Registry registry) {
        registry.command("svc", this::svc);
        registry.cmd("connectivity", "airplane-mode", this::airplaneMode);
        if (phone.api() >= 30) {
            registry.cmd("wifi", "connect-network", this::connectNetwork);
        }
    }

    @Override
    protected void boot() {
        if (settings.get(Table.GLOBAL, "wifi_on") == null) {
            settings.put(Table.GLOBAL, "wifi_on", phone.api() == 31 ? "0" : "1");
            settings.put(Table.GLOBAL, "mobile_data", "1");
        }
        airplane = isOn("airplane_mode_on");
        reconnect();
    }

    private boolean isOn(String setting) {
        return "1".equals(settings.get(Table.GLOBAL, setting));
    }

    private int svc(Call call) {
        String radio = String.valueOf(call.nextArg());
        String action = String.valueOf(call.nextArg());
        if (!radio.matches("wifi|data")) {
            return call.fail(1, "Available commands:\n    help     Show information");
        }
        if (!action.matches("enable|disable")) {
            return call.fail(1, "usage: svc " + radio + " [enable|disable]");
        }
        settings.put(Table.GLOBAL, radio.equals("wifi") ? "wifi_on" : "mobile_data",
                action.equals("enable") ? "1" : "0");
        changed();
        return 0;
    }

    private int airplaneMode(Call call) {
        String action = call.nextArg();
        if (action == null) {
            return call.say(isOn("airplane_mode_on") ? "enabled" : "disabled");
        }
        if (!action.matches("enable|disable")) {
            call.say("Connectivity service commands:\n  airplane-mode [enable|disable]");
            return 255;
        }
        boolean wanted = action.equals("enable");
        String wifi = settings.get(Table.GLOBAL, "wifi_on");
        if (wanted != airplane && wifi.equals(wanted ? "1" : WIFI_OFF_FOR_AIRPLANE)) {
            settings.put(Table.GLOBAL, "wifi_on", wanted ? WIFI_OFF_FOR_AIRPLANE : "1");
        }
        airplane = wanted;
        settings.put(Table.GLOBAL, "airplane_mode_on", wanted ? "1" : "0");
        changed();
        return 0;
    }

    private int connectNetwork(Call call) {
        if ((phone.api() == 33 || phone.api() == 34) && !call.root()) {
            throw new SecurityException("Uid " + call.caller.uid() + " does not have access to "
                    + "connect-network wifi command (or such command doesn't exist)");
        }
        String ssid = call.nextArgRequired();
        String security = call.nextArgRequired();
        if (!security.matches("open|owe|wpa2|wpa3")) {
            throw new IllegalArgumentException("Unknown network type " + security);
        }
        if (!isOn("wifi_on") || !ssid.equals("AndroidWifi") || !security.equals("open")) {
            return call.say("Connection failed");
        }
        saved.wifiMetered = "-m".equals(call.nextOption());
        changed();
        return call.say("Connection initiated ");
    }

    private void changed() {
        if (phone.latency(SWITCH_MS) == 0) {
            reconnect();
        } else {
            phone.after(SWITCH_MS, this::reconnect);
        }
    }

    private void reconnect() {
        boolean differs;
        synchronized (AIR) {
            List<Agent> before = agents();
            connect(Link.CELLULAR, isOn("mobile_data") && registered && !airplane, true);
            connect(Link.WIFI, isOn("wifi_on") && getsWifiAddress(), saved.wifiMetered);
            differs = !before.equals(agents());
        }
        if (differs) {
            listeners.forEach(Runnable::run);
        }
    }

    private void connect(Link link, boolean up, boolean metered) {
        Agent old = agents.remove(link);
        if (up) {
            agents.put(link, new Agent(link, old == null ? ++lastId : old.id(), metered));
        }
    }

    /** netsimd cannot tell clones apart, so only the first to ask is given an address. */
    private boolean getsWifiAddress() {
        for (Phone neighbour : phone.machine.neighbours()) {
            Network other = neighbour.service(Network.class);
            if (other != this && sharesWifi() && other.sharesWifi()
                    && other.agents.containsKey(Link.WIFI)) {
                return false;
            }
        }
        return true;
    }
}
