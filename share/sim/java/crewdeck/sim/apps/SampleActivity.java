package crewdeck.sim.apps;

import crewdeck.sim.system.Component;
import crewdeck.sim.system.Element;
import crewdeck.sim.system.Intent;
import crewdeck.sim.views.View;
import crewdeck.sim.views.Xml;
import dev.crewdeck.notes.Note;
import dev.crewdeck.notes.Notebook;
import dev.crewdeck.notes.NotesScreen;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Binds the sample's screen to views made from its real layouts, as NotesActivity does. */
final class SampleActivity extends Activity implements NotesScreen.Views {
    private static final Element NOTES = layout("notes"), ROW = layout("row");
    private static final Pattern LINK_TEXT = Pattern.compile("[?&]text=([^&#]*)");

    private final Notebook notebook;
    private final View root = SystemUi.decorate(NOTES, SampleApp.PACKAGE);
    private final Runnable refreshSoon = () -> process.post(0, this::onResume);
    private NotesScreen screen;

    SampleActivity(AppProcess process, Component component, Notebook notebook) {
        super(process, component);
        this.notebook = notebook;
        window.setRoot(root);
        window.resizes = true;
        root.find("shared").tag = NotesScreen.SHARED;
        screen = new NotesScreen(notebook, this, null);
        notebook.observe(refreshSoon);
    }

    private static Element layout(String name) {
        return Xml.read(SampleActivity.class.getResourceAsStream("/res/layout/" + name + ".xml"));
    }

    @Override
    protected void onIntent(Intent received) {
        Map<String, String> extras = new HashMap<>();
        received.extras.forEach((name, value) -> extras.put(name, String.valueOf(value)));
        Matcher link = LINK_TEXT.matcher(String.valueOf(received.data));
        screen.handle(extras,
                link.find() ? URLDecoder.decode(link.group(1), StandardCharsets.UTF_8) : null);
    }

    @Override
    void onResume() {
        screen.refresh();
    }

    @Override
    void onConfiguration() {
        super.onConfiguration();
        screen = new NotesScreen(notebook, this, screen.saved());
    }

    @Override
    public void on(View view, Window.Event event) {
        if (event != Window.Event.TAP) {
            return;
        }
        if (view.named("send")) {
            screen.send();
        } else if (view.named("photo")) {
            screen.addPhoto();
        } else if (view.tag instanceof String id) {
            screen.select(id);
        }
    }

    @Override
    public void back() {
        notebook.forget(refreshSoon);
        super.back();
    }

    @Override
    public String draft() {
        return root.find("input").text;
    }

    @Override
    public void setDraft(String text) {
        setText(root.find("input"), text);
    }

    @Override
    public void show(String status, String sendLabel, String shared, List<Note> notes) {
        setText(root.find("status"), status);
        setText(root.find("send"), sendLabel);
        setText(root.find("shared"), shared);
        View rows = root.find("rows");
        while (rows.children.size() < notes.size()) {
            rows.add(0, new View(ROW, SampleApp.PACKAGE));
        }
        for (int i = 0; i < notes.size(); i++) {
            View row = rows.children.get(i);
            row.clickable = true;
            row.tag = notes.get(i).id;
            setText(row, notes.get(i).text);
        }
    }

    private void setText(View view, String text) {
        if (!text.equals(view.text)) {
            view.setText(text);
            process.windows.changed(window);
        }
    }
}
