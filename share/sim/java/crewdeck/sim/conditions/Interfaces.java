package crewdeck.sim.conditions;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The kernel's network interfaces, and `ip link`. */
public final class Interfaces extends Service {
    /** Its fields are guarded by the service. */
    static final class Device implements Serializable {
        private static final long serialVersionUID = 1;

        boolean up = true;
        String address;
        /** Null without a netem qdisc. */
        Shaping.Netem netem;
        /** Bits per second; 0 without a tbf qdisc. */
        long rate;
        boolean hasIngress;
        /** The device that a filter sends incoming packets through, and that filter's number. */
        String redirect;
        String preference;

        Device(String address) {
            this.address = address;
        }
    }

    private static final class Table extends LinkedHashMap<String, Device> {
        private static final long serialVersionUID = 1;

        Table() {
            put("eth0", new Device("52:54:00:12:34:56"));
            put("wlan0", new Device("02:15:cc:00:00:00"));
        }
    }

    final Map<String, Device> devices = phone.inMemory(Table.class, Table::new);

    public Interfaces(Phone phone) {
        super(phone);
    }

    static int kernelRefuses(Call call, String reason) {
        return call.fail(2, "RTNETLINK answers: " + reason);
    }

    static int noDevice(Call call, String name) {
        return call.fail(1, "Cannot find device \"" + name + "\"");
    }

    @Override
    protected void register(Registry registry) {
        registry.command("ip", this::ip);
        registry.file("/sys/class/net/wlan0/address", () -> devices.get("wlan0").address + "\n");
    }

    private synchronized int ip(Call call) {
        String object = call.nextArg();
        String verb = String.valueOf(call.nextArg());
        if ("dev".equals(call.peekArg())) {
            call.nextArg();
        }
        String name = call.nextArg();
        if (!"link".equals(object) || name == null || !verb.matches("add|del|delete|set")) {
            return call.fail(255, "ip: only link add, del and set are simulated");
        }
        if (!call.root()) {
            return kernelRefuses(call, "Operation not permitted");
        }
        if (verb.equals("add")) {
            return add(call, name);
        }
        if (!devices.containsKey(name)) {
            return noDevice(call, name);
        }
        if (verb.equals("set")) {
            return set(call, devices.get(name));
        }
        if (name.matches("eth0|wlan0")) {
            return kernelRefuses(call, "Operation not supported on transport endpoint");
        }
        devices.remove(name);
        return 0;
    }

    private int add(Call call, String name) {
        if (devices.containsKey(name)) {
            return kernelRefuses(call, "File exists");
        }
        // Only the generic kernels of Android 12 and later are taken to have the ifb driver.
        if (!call.rest().equals(List.of("type", "ifb")) || phone.api() < 31) {
            return kernelRefuses(call, "Operation not supported on transport endpoint");
        }
        devices.put(name, new Device("00:00:00:00:00:00"));
        devices.get(name).up = false;
        return 0;
    }

    private static int set(Call call, Device device) {
        for (String word = call.nextArg(); word != null; word = call.nextArg()) {
            if (word.matches("up|down")) {
                device.up = word.equals("up");
            } else if (!word.equals("address") || call.peekArg() == null) {
                return call.fail(255,
                        "Error: either \"dev\" is duplicate, or \"" + word + "\" is a garbage.");
            } else if (device.up) {
                return kernelRefuses(call, "Device or resource busy");
            } else {
                device.address = call.nextArg();
            }
        }
        return 0;
    }
}
