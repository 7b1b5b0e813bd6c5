import type { Fault } from "../state/link.ts";

// What went wrong with a link, and the way out.
export function explain({ fault, cut }: Fault): [title: string, advice: string] {
  switch (fault) {
    case "broken":
      return cut
        ? [
            "This link is broken: it was cut off",
            "Its end is missing, as happens when mail or a chat wraps a long line. Ask for it again, and paste all of it.",
          ]
        : [
            "This link is broken: it was altered",
            "Some of its characters are wrong, so its problem and GPU are not known. Ask for it again, and paste it unchanged.",
          ];
    case "large":
      return [
        "This link holds too much",
        "It is over the limit of 4 MiB for a link once unpacked, or of 1 MiB for a profile. Ask for the files themselves.",
      ];
    case "newer":
      return [
        "This link needs a newer Rooftile",
        "It holds settings or a profile that this version does not know. Update Rooftile, or open the link where it was made.",
      ];
    case "unknown":
      return [
        "This link's profile is unknown to the server",
        "It was removed, or it was uploaded to another server. Ask for the profile to be uploaded again: the same link will then work.",
      ];
    case "unreachable":
      return [
        "This link's profile could not be fetched",
        "The server did not answer, or answered with an error. The link itself may be good.",
      ];
  }
}
