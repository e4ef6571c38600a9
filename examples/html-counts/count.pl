# Reads rows of an address and its HTML; writes the address, and the counts of words and images.
use strict;
use warnings;

use Html::Counts;

while (my $row = <STDIN>) {
    chomp $row;
    my ($address, $html) = split /\t/, $row, 2;
    print join("\t", $address, Html::Counts::words_and_images($html // '')), "\n";
}
