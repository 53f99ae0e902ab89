-- The days on which any site had a page view.
select distinct dt from marts.site_traffic where dt between '{first}' and '{last}' and page_views > 0
