package Html::Counts;

use strict;
use warnings;

# A tag, whose quoted attributes may hold a '>'.
my $tag = qr{</?[a-z!](?:[^>"']++|"[^"]*+"|'[^']*+')*+>}i;

# The words that a reader of the page sees, and its images.
sub words_and_images {
    my ($html) = @_;
    $html =~ s{<!--.*?-->|<(script|style)\b.*?</\1\s*>}{ }gis;
    my $images = grep { /^<img\b/i } $html =~ /$tag/g;
    $html =~ s/$tag|&nbsp;/ /g;
    my @words = split ' ', $html;
    return (scalar @words, $images);
}

1;
