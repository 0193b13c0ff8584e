package crewdeck.sim.conditions;

import crewdeck.sim.conditions.Network.Agent;
import crewdeck.sim.conditions.Network.Link;
import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import java.util.List;

/** `dumpsys connectivity`. */
public final class ConnectivityDump extends Service {
    private static final long HANDLE_MAGIC = 0xcafed00dL;

    public ConnectivityDump(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.dumpsys("connectivity", this::dump);
    }

    private int dump(Call call) {
        List<Agent> agents = phone.service(Network.class).agents();
        call.say("NetworkProviders for:\n  5: TelephonyNetworkProvider\n  6: WifiNetworkFactory\n");
        call.say("Active default network: " + (agents.isEmpty() ? "none" : agents.get(0).id()));
        call.say("\nCurrent Networks:");
        for (Agent agent : agents) {
            call.say("  NetworkAgentInfo{" + identity(agent) + "  " + abilities(agent) + "}");
            call.say("    Requests: REQUEST:1 LISTEN:0 BACKGROUND_REQUEST:0 total:1");
            call.say("      NetworkRequest [ REQUEST id=1, [ Capabilities: "
                    + "INTERNET&NOT_RESTRICTED&TRUSTED&NOT_VPN] ]");
        }
        return call.say("\nNetwork Requests:");
    }

    private String identity(Agent agent) {
        boolean wifi = agent.link() == Link.WIFI;
        String radio = phone.api() >= 36 ? "NR" : "HSPA";
        String extra = wifi ? "" : "epc.tmobile.com";
        String network = "network{" + agent.id() + "}  ";
        long handle = (long) agent.id() << 32 | HANDLE_MAGIC;
        if (phone.api() < 31) {
            return " ni{[type: " + (wifi ? "WIFI[" : "MOBILE[" + radio)
                    + "], state: CONNECTED/CONNECTED, reason: (unspecified), extra: " + extra
                    + ", failover: false, available: true, roaming: false]}  " + network
                    + "nethandle{" + handle + "}";
        }
        return network + "handle{" + handle + "}  ni{" + (wifi ? "WIFI" : "MOBILE[" + radio + "]")
                + " CONNECTED extra: " + extra + "}";
    }

    private static String abilities(Agent agent) {
        return "lp{{InterfaceName: " + agent.link().device + " LinkAddresses: [ "
                + agent.link().address + "/24 ] DnsAddresses: [ /10.0.2.3 ] Domains: null}}  "
                + "nc{[ Transports: " + agent.link()
                + " Capabilities: " + (agent.metered() ? "" : "NOT_METERED&")
                + "INTERNET&NOT_RESTRICTED&TRUSTED&NOT_VPN&VALIDATED&NOT_ROAMING&FOREGROUND]}";
    }
}
