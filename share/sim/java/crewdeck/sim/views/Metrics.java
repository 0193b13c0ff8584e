package crewdeck.sim.views;

/** The configuration that apps are laid out and drawn for. */
public record Metrics(int width, int height, int density, float fontScale, boolean night) {
    public Rect screen() {
        return new Rect(0, 0, width, height);
    }

    public int dp(float value) {
        return Math.round(value * density / 160);
    }

    /** From a dimension such as "48dp", "16sp" or "3px". */
    int pixels(String dimension) {
        int digits = Math.max(dimension.length() - 2, 0);
        switch (dimension.substring(digits)) {
            case "dp":
                return dp(Float.parseFloat(dimension.substring(0, digits)));
            case "sp":
                return dp(Float.parseFloat(dimension.substring(0, digits)) * fontScale);
            case "px":
                return Integer.parseInt(dimension.substring(0, digits));
            default:
                throw new IllegalArgumentException("bad dimension \"" + dimension + "\"");
        }
    }
}
