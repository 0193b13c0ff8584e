package crewdeck.sim.conditions;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.ConsoleCommand.Refusal;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The emulator's modem: registration, signal, calls and text messages. */
public final class Modem extends Service {
    private static final class State implements Serializable {
        private static final long serialVersionUID = 1;

        final Map<String, String> registration =
                new HashMap<>(Map.of("voice", "home", "data", "home"));
        String caller = "";
        int callState;
        final List<String> arrivals = new ArrayList<>();
        String lastText = "";
    }

    private static final String PHONE_NUMBER = "[+#\\d]+";
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.?)");

    private final State state = phone.inMemory(State.class, State::new);

    public Modem(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.console("gsm data", text -> enrol("data", text));
        registry.console("gsm voice", text -> enrol("voice", text));
        registry.console("gsm status", text -> status());
        registry.console("gsm signal", text -> {
            if (!text.matches("([12]?\\d|3[01]|99)( \\d+)?")) {
                throw new Refusal("invalid RSSI - must be 0..31 or 99");
            }
            return "";
        });
        registry.console("gsm call", this::ring);
        registry.console("gsm accept", number -> move(number, 2));
        registry.console("gsm cancel", number -> move(number, 0));
        registry.console("sms send", this::receive);
        registry.dumpsys("telephony.registry", this::dumpCalls);
        registry.dumpsys("isms", this::dumpMessages);
        registry.control("sms", call -> call.say(state.lastText));
    }

    private synchronized String enrol(String service, String text) throws Refusal {
        if (!text.matches("unregistered|home|roaming|searching|denied|off|on")) {
            throw new Refusal("bad GSM " + service + " state name, try 'help gsm " + service
                    + "' for list of valid values");
        }
        state.registration.put(service,
                text.equals("on")            ? "home"
                        : text.equals("off") ? "unregistered"
                                             : text);
        phone.service(Network.class)
                .setRegistered(state.registration.get("data").matches("home|roaming"));
        return "";
    }

    private synchronized String status() {
        return "gsm voice state: " + state.registration.get("voice")
                + "\ngsm data state:  " + state.registration.get("data");
    }

    private synchronized String ring(String number) throws Refusal {
        if (!number.matches(PHONE_NUMBER)) {
            throw new Refusal("bad phone number format, use digits, # and + only");
        }
        state.caller = number;
        state.callState = 1;
        return "";
    }

    private synchronized String move(String number, int callState) throws Refusal {
        if (state.callState == 0 || !state.caller.equals(number)) {
            throw new Refusal(callState == 0 ? "could not cancel this number"
                                             : "no current call to/from number '" + number + "'");
        }
        state.callState = callState;
        return "";
    }

    private synchronized String receive(String text) throws Refusal {
        String[] words = text.split(" ", 2);
        if (words.length < 2 || !words[0].matches(PHONE_NUMBER)) {
            throw new Refusal("missing argument, try 'sms send <phonenumber> <text message>'");
        }
        StringBuilder plain = new StringBuilder();
        // The console keeps the low 16 bits of each character.
        StringBuilder cut = new StringBuilder();
        words[1].codePoints().forEach(code -> cut.append((char) code));
        Matcher escapes = ESCAPE.matcher(cut);
        while (escapes.find()) {
            String escape = escapes.group(1);
            if (!escape.matches("n|\\\\|u....")) {
                throw new Refusal("badly formatted text");
            }
            char letter = escape.length() > 1 ? (char) Integer.parseInt(escape.substring(1), 16)
                    : escape.equals("n")      ? '\n'
                                              : '\\';
            escapes.appendReplacement(plain, Matcher.quoteReplacement(String.valueOf(letter)));
        }
        state.lastText = escapes.appendTail(plain).toString();
        state.arrivals.add(LocalDateTime.now().toString());
        return "";
    }

    private synchronized int dumpCalls(Call call) {
        return call.say("last known state:\n  Phone Id=0\n    mCallState=" + state.callState
                + "\n    mRingingCallState=0\n    mCallIncomingNumber="
                + (state.callState == 0 ? "" : state.caller));
    }

    private synchronized int dumpMessages(Call call) {
        call.say("GsmInboundSmsHandler extends StateMachine:");
        for (int i = 0; i < state.arrivals.size(); i++) {
            call.say("   rec[" + i + "]: time=" + state.arrivals.get(i)
                    + " processed=DeliveringState org=DeliveringState "
                    + "dest=<null> what=" + (phone.api() >= 31 ? "EVENT_NEW_SMS" : "1(0x1)"));
        }
        return 0;
    }
}
