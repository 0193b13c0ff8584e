package crewdeck.sim.phone;

import java.io.Serializable;

/** What a phone is made of. A snapshot loads only on equal hardware. */
public record Hardware(Image image, int width, int height, int density, int ramMb, int cores)
        implements Serializable {}
